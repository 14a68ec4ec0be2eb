#pragma once

#include <filesystem>

namespace forecast {

/// Refuses, before any training, a place that cannot take the model or the plot, or that holds a
/// file of another kind. From then on a closed pipe does not end the program before it has saved.
void prepare_outputs(const std::filesystem::path& model, const std::filesystem::path& plot,
                     const std::filesystem::path& data);

}  // namespace forecast
