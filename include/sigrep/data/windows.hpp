#pragma once

#include <algorithm>
#include <sigrep/core/storage.hpp>
#include <sigrep/data/series.hpp>
#include <vector>

namespace sigrep {

/// The latest reading of each channel.
struct LastReadings {
  Vector<Index> known;   ///< 1 once the channel has been observed.
  Vector<double> time;   ///< When each channel was last observed.
  Vector<double> value;  ///< Its value then.

  /// Nothing known of `channels` channels.
  explicit LastReadings(Index channels = 0)
      : known(Vector<Index>::Zero(channels)), time(Vector<double>::Zero(channels)), value(time) {}

  /// Takes over what `other` knows, without allocating. It may have fewer channels, or be this.
  void assign(const LastReadings& other) {
    for (Index channel = 0; channel < known.size(); ++channel) {
      const bool read = channel < other.known.size() && other.known[channel] != 0;
      known[channel] = Index{read};
      time[channel] = read ? other.time[channel] : 0;
      value[channel] = read ? other.value[channel] : 0;
    }
  }

  /// Takes in one row.
  void update(double at, std::span<const Reading> readings) {
    for (const Reading& reading : readings) {
      known[reading.channel] = 1;
      time[reading.channel] = at;
      value[reading.channel] = reading.value;
    }
  }

  /// Lists the state, for saving and loading.
  static void visit_fields(auto& self, auto&& visit) {
    visit("known", self.known);
    visit("time", self.time);
    visit("value", self.value);
  }
};

/// The rows [first, last) of a series, which a model reads as if they were all of it.
struct Window {
  const Series* series = nullptr;  ///< It must outlive the window.
  Index first = 0;                 ///< The first row.
  Index last = 0;                  ///< One past the last row.
  Index first_scored = 0;          ///< Earlier rows are only history.
  Index first_hidden = 0;          ///< Rows from here on are scored but not read.
  LastReadings carried{};  ///< What came before `first`, so that a rare channel keeps its value.

  /// The time from the first row to the last.
  double span() const { return series->time(last - 1) - series->time(first); }
};

namespace detail {
/// Fills in `carried` for windows of one series, which come in the order of their first rows.
inline void carry_readings(std::span<Window> windows) {
  if (windows.empty() || windows.back().first == 0) return;
  const Series& series = *windows.front().series;
  LastReadings last(series.channels());
  Index row = 0;
  for (Window& window : windows) {
    for (; row < window.first; ++row) last.update(series.time(row), series.readings(row));
    window.carried = last;
  }
}
}  // namespace detail

/// Windows of `rows` rows, `stride` rows apart, that cover all scored rows. A shorter series is one
/// window, and the last window of a series takes in all its hidden rows.
inline std::vector<Window> sliding_windows(SeriesSpan data, Index rows, Index stride) {
  require(rows >= 2 && stride >= 1, "windows: expected at least 2 rows and a stride of 1, got ",
          rows, " and ", stride);
  std::vector<Window> windows;
  for (const Series& series : data) {
    const std::size_t before = windows.size();
    const Index hidden = series.first_hidden();
    const Index final_start = std::max<Index>(hidden - rows, 0);
    for (Index start = 0; start < final_start + stride; start += stride) {
      const Index first = std::min(start, final_start);
      const Index last = first == final_start ? series.size() : first + rows;
      if (last <= series.first_scored()) continue;
      windows.push_back({&series, first, last, series.first_scored(), hidden});
    }
    detail::carry_readings(std::span(windows).subspan(before));
  }
  return windows;
}

/// When to restart two staggered readers of an endless feed, so that one of them always has between
/// half a window and a whole window of history. A window ends by rows or by time, whichever is
/// first.
class Stagger {
 public:
  /// Takes in a row at `time`, and first calls `restart(reader)` for a reader that starts there.
  template <class Restart>
  void advance(double time, Index window_rows, double window_span, Restart&& restart) {
    const auto past = [&](Index reader, Index parts) {
      return parts * rows_[reader] >= window_rows ||
             static_cast<double>(parts) * (time - start_[reader]) > window_span;
    };
    const auto start = [&](Index reader) {
      restart(reader);
      start_[reader] = time;
      rows_[reader] = 0;
    };
    if (active(serving()) && past(serving(), 1)) {
      rows_[serving()] = 0;
      serving_ = standby();
    }
    if (!active(serving()) || past(serving(), 1)) start(serving());
    if (active(standby())) {
      ++rows_[standby()];
    } else if (past(serving(), 2)) {
      start(standby());
      rows_[standby()] = 1;
    }
    ++rows_[serving()];
  }

  /// The reader with the longer history, 0 or 1.
  Index serving() const { return serving_ & 1; }

  /// Whether a reader took in the latest row.
  bool active(Index reader) const { return rows_[reader] > 0; }

  /// The number of rows that the serving reader has taken in.
  Index history() const { return rows_[serving()]; }

  /// Lists the state, for saving and loading.
  static void visit_fields(auto& self, auto&& visit) {
    visit("serving", self.serving_);
    visit("rows", self.rows_);
    visit("start", self.start_);
  }

 private:
  Index standby() const { return 1 - serving(); }

  Index serving_ = 0;
  Eigen::Vector2<Index> rows_{0, 0};
  Eigen::Vector2d start_{0, 0};
};

/// The windows that a Stagger serves the first `visible` rows from. Each scores the rows that it
/// would forecast, so every later row of the series is scored exactly once.
inline std::vector<Window> staggered_windows(const Series& series, Index visible, Index window_rows,
                                             double window_span) {
  std::vector<Window> windows;
  Stagger stagger;
  for (Index row = 0; row < visible; ++row) {
    stagger.advance(series.time(row), window_rows, window_span, [](Index /*reader*/) {});
    const Index first = row + 1 - stagger.history();
    if (row > 0 && windows.back().first == first) continue;
    if (row > 0) {
      windows.back().last = row + 1;
      windows.back().first_hidden = row;
    }
    windows.push_back({&series, first, series.size(), row == 0 ? 0 : row + 1, visible});
  }
  detail::carry_readings(windows);
  return windows;
}

}  // namespace sigrep
