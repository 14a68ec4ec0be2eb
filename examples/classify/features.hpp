#pragma once

#include <cstdint>
#include <sigrep/core/storage.hpp>
#include <vector>

namespace classify {

/// Series with a row per point.
using Series = std::vector<sigrep::RowMatrix<double>>;

/// What summarises a window.
enum class Encoding { signature, reservoir };

/// The most channels that the encoders are compiled for, time aside.
inline constexpr sigrep::Index most_channels = 31;

/// Brings all series to one length and to unit variance, fills their gaps, and projects channels
/// beyond `most_channels`. Only the first `train` series set the length and the scales.
Series standardised(const Series& series, sigrep::Index train, std::uint64_t seed);

/// A row of features for each standardised series: sliding windows of several lengths are encoded,
/// pass through random ramps, and are pooled over time. Only the first `train` series set the
/// scales.
sigrep::RowMatrix<float> window_features(const Series& series, sigrep::Index train,
                                         Encoding encoding, std::uint64_t seed);

}  // namespace classify
