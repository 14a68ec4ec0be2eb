// Replaced by the first support source.
