#include "order_book/samples.hpp"

#include <cmath>
#include <sigrep/data/scalers.hpp>

namespace order_book {
namespace {

using View = Eigen::Matrix<double, lags.size(), channel::count, Eigen::RowMajor>;

/// The root mean square of the window's moves over ten updates. Half the usual move is added in
/// quadrature, for a mid price that stands still.
double unit_of(const Channels& channels, Index now, double usual_move) {
  const auto mid = channels.col(channel::mid).segment(now + 1 - seen, seen).array();
  return std::hypot(std::sqrt((mid.tail(seen - ahead) - mid.head(seen - ahead)).square().mean()),
                    usual_move / 2);
}

View view_of(const Channels& channels, Index now, double unit) {
  View view;
  for (Index row = 0; const Index lag : lags) {
    auto values = view.row(row++) = channels.row(now - lag);
    const Eigen::RowVector<double, channel::count> change = values - channels.row(now);
    values[channel::mid] = change[channel::mid];
    values[channel::clock] = std::log1p(-change[channel::clock]);
    for (int sum = channel::first_sum; sum <= channel::last_sum; ++sum) {
      values[sum] = change[sum] / std::sqrt(lag + 1);  // of one size at all lags
    }
  }
  view.leftCols(channel::last_price + 1) /= unit;
  return view;
}

View mirrored(const View& view) {
  View mirror = -view;
  for (const int even : {channel::spread, channel::clock}) mirror.col(even) = view.col(even);
  return mirror;
}

}  // namespace

double median_move(const Book& book, const Windows& windows) {
  std::vector<double> sizes;
  for (const double move : moves(book, windows)) {
    if (std::abs(move) > 1e-12 * std::abs(book[0].mid())) sizes.push_back(std::abs(move));
  }
  return sizes.empty() ? 1 : sigrep::quantile(sizes, 0.5);
}

Samples::Samples(const Book& book, const Channels& channels, const Windows& windows,
                 double usual_move)
    : inputs(2 * std::ssize(windows), Index{View::SizeAtCompileTime}),
      targets(inputs.rows()),
      units(each(windows, [&](Index now) { return unit_of(channels, now, usual_move); })) {
  for (Index i = 0; i < units.size(); ++i) {
    const View view = view_of(channels, windows[i], units[i]);
    View::Map(inputs.row(i).data()) = view;
    View::Map(inputs.row(units.size() + i).data()) = mirrored(view);
  }
  const Eigen::ArrayXd scaled = moves(book, windows) / units;
  targets << scaled, -scaled;
}

Eigen::ArrayXd Samples::as_moves(const Eigen::ArrayXd& forecasts) const {
  return units * (forecasts.head(units.size()) - forecasts.tail(units.size())) / 2;
}

}  // namespace order_book
