#include "classify/features.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <sigrep/reservoir/jl.hpp>
#include <sigrep/reservoir/randomized_signature.hpp>
#include <sigrep/reservoir/states.hpp>

#include "support/dispatch.hpp"

namespace classify {
namespace {

using namespace sigrep;
using Features = RowMatrix<float>;

constexpr Index most_windows = 64;  // of one length
constexpr Index ramps = 512;

const RowMatrix<double>& at(const Series& series, Index index) {
  return series[static_cast<std::size_t>(index)];
}

/// Takes each column to about -1 ... 1, and squashes outliers, as fitted to some sample rows.
struct Squasher {
  explicit Squasher(const Eigen::Ref<const Features>& sample)
      : mean(sample.cast<double>().colwise().mean().cast<float>()) {
    const Features centred = sample.rowwise() - mean;
    const Eigen::RowVectorXf spread =
        centred.colwise().norm() / std::sqrt(static_cast<float>(sample.rows()));
    factor =
        (spread.array() > 1e-5F * mean.array().abs() + 1e-12F).select(0.5F / spread.array(), 0);
  }

  Features operator()(const Features& rows) const {
    return ((rows.rowwise() - mean) * factor.asDiagonal()).array().tanh();
  }

  Eigen::RowVectorXf mean, factor;
};

/// One channel at `length` even times, by linear interpolation between its known values.
Vector<double> resampled(const Vector<double>& values, Index length, double fallback) {
  std::vector<Index> known;
  for (Index point = 0; point < values.size(); ++point) {
    if (is_finite(values[point])) known.push_back(point);
  }
  return Vector<double>::NullaryExpr(length, [&](Index point) {
    if (known.empty()) return fallback;
    const double time =
        static_cast<double>(point * (values.size() - 1)) / static_cast<double>(length - 1);
    const auto next = std::upper_bound(known.begin(), known.end(), static_cast<Index>(time));
    if (next == known.begin() || next == known.end())
      return values[next == known.end() ? known.back() : *next];
    return std::lerp(
        values[next[-1]], values[*next],
        (time - static_cast<double>(next[-1])) / static_cast<double>(*next - next[-1]));
  });
}

/// The features of evenly spread windows of `steps` steps, each with its own time from 0 to 1. With
/// a basepoint they hold a window's level as well as its shape.
template <class Encoder>
Features encode_windows(const Encoder& encoder, const RowMatrix<double>& series, Index steps,
                        bool basepoint) {
  const Index last = series.rows() - 1 - steps, count = std::min(most_windows, last + 1);
  Path<float, Encoder::dim> window =
      Path<float, Encoder::dim>::Zero(steps + (basepoint ? 2 : 1), Encoder::dim);
  window.col(0).tail(steps + 1).setLinSpaced(0, 1);
  RaggedBatch<float, Encoder::dim> windows;
  for (Index i = 0; i < count; ++i) {
    window.block(basepoint ? 1 : 0, 1, steps + 1, series.cols()) =
        series.middleRows(i * last / std::max<Index>(count - 1, 1), steps + 1).cast<float>();
    windows.push_back(window);
  }
  return final_states(encoder, windows, {.threads = 1});
}

/// For each series, the largest input and the root mean output of random ramps on its windows.
Features pooled(const std::function<Features(Index)>& encode, Index count, Index train,
                std::uint64_t seed) {
  const Index samples = std::min<Index>(train, 200);
  const Features first = encode(0);
  Features sample(samples * first.rows(), first.cols());
  for (Index i = 0; i < samples; ++i)
    sample.middleRows(i * first.rows(), first.rows()) = encode(i * train / samples);
  const Squasher squash(sample);
  const float size = squash(sample).norm() / std::sqrt(static_cast<float>(sample.rows() * ramps));
  const JlMap<float> directions(first.cols(), ramps, seed);
  Eigen::RowVectorXf thresholds(ramps);
  Random(seed, 1).fill_normal(thresholds, 0.7 * size);

  Features features(count, 2 * ramps);
  parallel_for(count, 0, [&](Index index, int /*worker*/) {
    const Features inputs =
        directions.apply_to_rows(squash(encode(index)), {.threads = 1}).rowwise() + thresholds;
    features.row(index) << inputs.colwise().maxCoeff(),
        inputs.cwiseMax(0).colwise().mean().cwiseSqrt();
  });
  return Squasher(features.topRows(train))(features);
}

}  // namespace

Series standardised(const Series& series, Index train, std::uint64_t seed) {
  const Index channels = series[0].cols();
  // Some files pad their shorter series with missing values.
  const auto points_of = [](const RowMatrix<double>& one) {
    Index points = one.rows();
    while (points > 1 &&
           !one.row(points - 1).unaryExpr([](double x) { return is_finite(x); }).any())
      --points;
    return points;
  };
  Index length = 3;
  Eigen::ArrayXd count = Eigen::ArrayXd::Zero(channels), mean = count, scatter = count;
  for (Index index = 0; index < train; ++index) {
    const RowMatrix<double>& one = at(series, index);
    length = std::max(length, points_of(one));
    for (Index i = 0; i < one.size(); ++i) {  // Welford's running mean and scatter
      const Index channel = i % channels;
      const double value = one.data()[i], gap = value - mean[channel];
      if (!is_finite(value)) continue;
      mean[channel] += gap / ++count[channel];
      scatter[channel] += gap * (value - mean[channel]);
    }
  }
  const Eigen::ArrayXd factor = (scatter > 0).select((count / scatter).sqrt(), 0);

  const JlMap<double> projection(channels, most_channels, seed);
  Series result;
  for (const RowMatrix<double>& one : series) {
    RowMatrix<double> even(length, channels);
    for (Index channel = 0; channel < channels; ++channel) {
      even.col(channel) =
          factor[channel] *
          (resampled(one.col(channel).head(points_of(one)), length, mean[channel]).array() -
           mean[channel]);
    }
    if (channels > most_channels)
      even =
          projection.apply_to_rows(even) * std::sqrt(most_channels / static_cast<double>(channels));
    result.push_back(even);
  }
  return result;
}

Features window_features(const Series& series, Index train, Encoding encoding, std::uint64_t seed) {
  const Index channels = series[0].cols();
  std::function<Features(const RowMatrix<double>&, Index, bool)> encode;
  example::dispatch_channels<4, 8, 16, most_channels + 1>(channels + 1, [&](auto dim) {
    const auto use = [&](const auto& encoder) {
      encode = [encoder](const RowMatrix<double>& one, Index steps, bool basepoint) {
        return encode_windows(encoder, one, steps, basepoint);
      };
    };
    if (encoding == Encoding::signature) return use(SignatureStream<float, dim(), 2>());
    ShiftReservoir<float, dim(), 64> reservoir({.seed = seed});
    reservoir.set_scales(
        Point<double, dim()>::Constant(0.5 / std::sqrt(static_cast<double>(channels))));
    use(reservoir);
  });

  std::set<Index> lengths;
  for (const Index parts : {2, 4, 8, 16, 32})
    lengths.insert(std::max<Index>(2, series[0].rows() / parts));
  Features features(std::ssize(series), 4 * ramps * std::ssize(lengths));
  Random random(seed, static_cast<std::uint64_t>(encoding) + 100);
  for (Index col = 0; const Index steps : lengths) {
    for (const bool basepoint : {false, true}) {
      features.middleCols(col, 2 * ramps) =
          pooled([&](Index index) { return encode(at(series, index), steps, basepoint); },
                 features.rows(), train, random.bits());
      col += 2 * ramps;
    }
  }
  return features;
}

}  // namespace classify
