#include <sigrep/io/model_file.hpp>

#include "../io/sample_state.hpp"
#include "fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return fuzz(data, size, [](const std::string& bytes) {
    sigrep::io::TensorFile file(sigrep::io::BinaryInput(bytes, "input"));
    for (const auto& [name, entry] : file.tensors()) file.read<double>(name);
    sigrep::test::SampleState<> state;
    sigrep::io::load(file, state);
  });
}
