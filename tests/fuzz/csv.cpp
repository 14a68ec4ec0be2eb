#include <array>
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
  if (size % 11 < 4) layout.time = std::array{"1", "2", "t,name", "1,2,3,4"}[size % 11];
  if (size % 13 == 0) layout.statics = {"s"};
  if (size % 17 == 0) layout.format.encoding = size % 2 == 0 ? "UTF-16" : "windows-1252";
  return fuzz(data, size, [&](const std::string& text) {
    // The first line, which is a title to the reader, may also be the date format.
    if (text.starts_with('%')) layout.format.date_format = text.substr(0, text.find('\n'));
    const io::Csv csv(text, "input", layout.keys(), layout.format.encoding);
    layout.format = io::read_series(csv, layout).followed_by();
    io::read_series(csv, layout);
  });
}
