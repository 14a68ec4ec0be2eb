#pragma once

#include <concepts>
#include <sigrep/io/frame_readers.hpp>
#include <sigrep/io/numbers.hpp>
#include <sigrep/io/times.hpp>
#include <type_traits>

namespace sigrep::io {

/// Named columns, as the text of a file or in memory.
template <class Source>
concept ColumnSource = std::same_as<Source, Csv> || std::same_as<Source, Frame>;

}  // namespace sigrep::io

namespace sigrep::detail {

template <io::ColumnSource Source>
using TimeReader = std::conditional_t<std::same_as<Source, io::Csv>, io::TimeColumn, FrameTimes>;

/// What `number_columns` makes for a source.
template <io::ColumnSource Source>
using NumberReader =
    std::conditional_t<std::same_as<Source, io::Csv>, io::NumberColumn, FrameNumbers>;

}  // namespace sigrep::detail
