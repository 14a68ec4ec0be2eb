#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <sigrep/process/simulate.hpp>
#include <vector>

namespace sigrep {

/// A centred Gaussian process, observed under any mask and with noise. It models Process.
class GaussianProcess {
 public:
  /// Cov(X_s[i], X_t[j]), as a function of (s, i, t, j).
  using Covariance = std::function<double(double, Index, double, Index)>;

  /// The most values in a path. The cost is cubic in their number.
  static constexpr Index most_readings = 5000;

  /// `noise` is the standard deviation of the error in each reading after time 0.
  GaussianProcess(Index channels, Covariance covariance, double noise = 0)
      : channels_(channels), covariance_(std::move(covariance)), noise_(noise) {
    require(channels >= 1, "channels: expected 1 or more, got ", channels);
    require(is_finite(noise) && noise >= 0, "noise: expected 0 or more, got ", noise);
  }

  /// The number of channels.
  Index channels() const { return channels_; }

  /// The standard deviation of the error in a reading.
  double noise() const { return noise_; }

  /// Cov(X_s[i], X_t[j]).
  double covariance(double s, Index i, double t, Index j) const { return covariance_(s, i, t, j); }

  /// A function that draws one path at `times`, as the Cholesky factor times white noise.
  auto sampler(std::span<const double> times) const {
    detail::require_grid(times);
    std::vector<Site> sites;
    for (const double time : times) {
      for (Index channel = 0; channel < channels_; ++channel) sites.push_back({time, channel});
    }
    return [factor = cholesky(sites, 0), width = channels_](Random& random) {
      Vector<double> white(factor.rows());
      random.fill_normal(white);
      RowMatrix<double> path(factor.rows() / width, width);
      for (Index site = 0; site < factor.rows(); ++site) {
        path.data()[site] = factor.row(site).head(site + 1).dot(white.head(site + 1));
      }
      return path;
    };
  }

  /// E[X_t | the rows up to t, or with `before` strictly before t], a row for each time t.
  /// With the readings x and their factor L it is (L^-1 cov) . (L^-1 x), and since L is triangular
  /// the leading terms of that sum condition on the leading readings.
  RowMatrix<double> expectation(const Series& series, std::span<const double> times,
                                bool before = false) const {
    detail::require_conditioning(series, channels_, times);
    std::vector<Site> sites;
    std::vector<double> values;
    Vector<Index> sites_before = Vector<Index>::Zero(series.size() + 1);
    for (Index row = 0; row < series.size(); ++row) {
      for (const auto& [channel, value] : series.readings(row)) {
        sites.push_back({series.time(row), channel});
        values.push_back(value);
      }
      sites_before[row + 1] = std::ssize(sites);
    }
    const RowMatrix<double> factor = cholesky(sites, noise_);
    Vector<double> innovations = Vector<double>::Map(values.data(), factor.rows());
    solve(factor, innovations);
    RowMatrix<double> means(std::ssize(times), channels_);
    for (Index query = 0; const double time : times) {
      const Index known = sites_before[series.rows_until(time, before)];
      for (Index channel = 0; channel < channels_; ++channel) {
        means(query, channel) =
            loadings(factor, sites.data(), known, {time, channel}).dot(innovations.head(known));
      }
      ++query;
    }
    return means;
  }

 private:
  struct Site {
    double time;
    Index channel;
  };

  /// x <- L^-1 x. A site that earlier ones determine, such as X_0 = 0, has no innovation.
  static void solve(const RowMatrix<double>& factor, Vector<double>& x) {
    for (Index row = 0; row < x.size(); ++row) {
      const double rest = x[row] - factor.row(row).head(row).dot(x.head(row));
      x[row] = factor(row, row) > 0 ? rest / factor(row, row) : 0;
    }
  }

  /// The weights of the first `count` sites' innovations in `site`.
  Vector<double> loadings(const RowMatrix<double>& factor, const Site* sites, Index count,
                          Site site) const {
    Vector<double> result(count);
    for (Index at = 0; at < count; ++at) {
      result[at] = covariance_(sites[at].time, sites[at].channel, site.time, site.channel);
    }
    solve(factor, result);
    return result;
  }

  RowMatrix<double> cholesky(const std::vector<Site>& sites, double noise) const {
    const Index count = std::ssize(sites);
    require(count <= most_readings, "Gaussian process: expected at most ", most_readings,
            " readings in a path, got ", count);
    RowMatrix<double> factor = RowMatrix<double>::Zero(count, count);
    for (Index row = 0; const Site& site : sites) {
      factor.row(row).head(row) = loadings(factor, sites.data(), row, site);
      const double variance = covariance_(site.time, site.channel, site.time, site.channel) +
                              (site.time > 0 ? noise * noise : 0);
      const double rest = variance - factor.row(row).squaredNorm();
      factor(row, row) = rest > 1e-13 * variance ? std::sqrt(rest) : 0;
      ++row;
    }
    return factor;
  }

  Index channels_;
  Covariance covariance_;
  double noise_;
};

/// Fractional Brownian motion, with Cov(X_s, X_t) = (s^2H + t^2H - |t - s|^2H) / 2.
inline GaussianProcess fractional_brownian_motion(double hurst) {
  require(is_finite(hurst) && hurst > 0 && hurst < 1,
          "hurst: expected a number between 0 and 1, got ", hurst);
  return {1, [power = 2 * hurst](double s, Index /*i*/, double t, Index /*j*/) {
            return (std::pow(s, power) + std::pow(t, power) - std::pow(std::abs(t - s), power)) / 2;
          }};
}

/// Two Brownian motions with the given correlation, so that seeing one tells of the other.
inline GaussianProcess correlated_brownian_motion(double correlation) {
  detail::require_within("correlation", correlation, -1, 1);
  return {2, [correlation](double s, Index i, double t, Index j) {
            return std::min(s, t) * (i == j ? 1 : correlation);
          }};
}

/// Brownian motion whose readings have independent errors of standard deviation `noise`.
inline GaussianProcess noisy_brownian_motion(double noise) {
  return {1, [](double s, Index /*i*/, double t, Index /*j*/) { return std::min(s, t); }, noise};
}

}  // namespace sigrep
