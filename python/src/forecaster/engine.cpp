// The filters and the networks, which alone depend on the instruction set.

#include <sigrep/tabular/engine.hpp>

template class sigrep::tabular::Engine<>;
