#include <sigrep/io/read_series.hpp>

#include "fuzz.hpp"

// The input's length picks the layout, so every input stays a plain CSV file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace io = sigrep::io;
  io::SeriesLayout layout{.time = "t"};
  if (size % 2 == 0) layout.id = "id";
  if (size % 3 == 0) layout = {.time = "t", .id = layout.id, .name = "name", .value = "x"};
  if (size % 5 == 0) layout.channels = {"x"};
  if (size % 7 < 2) layout.format.clock = size % 7 == 0 ? io::Clock::plain : io::Clock::calendar;
  return fuzz(data, size, [&](const std::string& text) {
    io::read_series(io::Csv(text, "input", {"t"}), layout);
  });
}
