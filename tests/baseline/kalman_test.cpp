#include <sigrep/baseline.hpp>

#include "baseline/series.hpp"

namespace sigrep::test {
namespace {

/// A textbook filter with dense matrices, which integrates its equations numerically. The states
/// are the level, the slope, the wave, its hidden coordinate, and a season's pair, which here
/// rotates.
struct DenseFilter {
  using State = Eigen::Vector<double, 6>;
  using Matrix = Eigen::Matrix<double, 6, 6>;
  Matrix drift = Matrix::Zero();
  Matrix noise = Matrix::Zero();
  Matrix covariance = Matrix::Zero();
  State mean = State::Zero();
  State reads{1, 0, 1, 0, 1, 0};

  DenseFilter(const Member& member, double cycle_speed, double season_speed) {
    const double decay = member.wave_decay;
    const double speed = member.cycles * cycle_speed;
    drift.block<2, 2>(0, 0) << 0, 1, 0, -member.slope_decay;
    drift.block<2, 2>(2, 2) << -decay, speed, -speed, -decay;
    drift.block<2, 2>(4, 4) << 0, season_speed, -season_speed, 0;
    noise(member.cycles > 0 ? 3 : 2, member.cycles > 0 ? 3 : 2) = 1;
    advance(100);  // to the wave's stationary law, which is then scaled to the member's variance
    noise *= member.wave / covariance(2, 2);
    covariance *= member.wave / covariance(2, 2);
    noise.diagonal() +=
        State(member.level_rate, member.slope_rate, 0, 0, member.season_rate, member.season_rate);
    covariance.diagonal() += State(10 + 2 * member.season_prior, member.slope_prior, 0, 0,
                                   member.season_prior, member.season_prior);
  }

  void advance(double time) {
    const int steps = static_cast<int>(20 * time) + 20;
    const double step = time / steps;
    for (int taken = 0; taken < steps; ++taken) {
      State mean_term = mean;
      Matrix term = covariance;
      for (int order = 1; order <= 6; ++order) {  // Taylor's series
        mean += mean_term = (step / order * drift.lazyProduct(mean_term)).eval();
        const Matrix moved = drift.lazyProduct(term);
        covariance += term =
            step / order * (moved + moved.transpose() + (order == 1 ? 1.0 : 0.0) * noise);
      }
    }
  }

  double variance() const { return reads.dot(covariance * reads); }

  void update(double value, double reading_noise) {
    const State gain = covariance * reads;
    const double total = variance() + reading_noise;
    mean += gain * (value - reads.dot(mean)) / total;
    covariance -= gain * gain.transpose() / total;
  }
};

}  // namespace

TEST_CASE("the filters in lanes match a dense one that is integrated numerically") {
  using namespace detail;
  const double cycles = GENERATE(0, 1);
  const Member member{.noise = 0.3,
                      .level_rate = 0.05,
                      .slope_prior = 0.5,
                      .slope_rate = 0.1,
                      .slope_decay = 0.2,
                      .wave = 2,
                      .wave_decay = 0.25,
                      .cycles = cycles,
                      .season_prior = 1.5,
                      .season_rate = 0.02};
  const BasicMember<Each> lanes = MemberLanes({&member, 1}, 0, 1).member;
  constexpr double cycle_speed = 0.7;
  constexpr double season_speed = 1.1;
  DenseFilter dense(member, cycle_speed, season_speed);
  KalmanLanes kalman(2);
  kalman.reset(lanes, cycle_speed, 10,
               [&](std::size_t /*coefficient*/) { return lanes.season_prior; });
  Random random(1);
  double time = 0;
  for (int row = 0; row < 30; ++row) {
    const double gap = row == 0 ? 0 : row == 20 ? 25 : 2 * random.uniform();
    time += gap;
    dense.advance(gap);
    const std::array regressors{std::cos(season_speed * time), std::sin(season_speed * time)};
    const Transition transition(
        lanes, {gap, std::cos(cycle_speed * gap), std::sin(cycle_speed * gap), cycle_speed});
    const Expectation ahead = kalman.expect(transition, regressors.data());
    kalman.advance(transition,
                   [&](std::size_t /*coefficient*/) { return lanes.season_rate * gap; });
    const Expectation now = kalman.expect(regressors.data());
    for (const auto& [mean, variance] :
         {std::pair(now.mean[0], now.variance[0]),
          {ahead.mean[0], ahead.variance[0] + member.season_rate * gap}}) {
      CHECK(std::abs(mean - dense.reads.dot(dense.mean)) < 1e-7);
      CHECK(std::abs(variance / dense.variance() - 1) < 1e-7);
    }
    const double value = 3 * random.normal();
    dense.update(value, member.noise);
    kalman.update(value - now.mean, now.variance + member.noise, Each{});
  }
}

TEST_CASE("the logarithm in lanes matches the standard one") {
  Random random(1);
  for (int draw = 0; draw < 2000; ++draw) {
    const double x = draw % 2 == 0 ? std::exp(200 * random.normal() / 2) : 1 + random.normal() / 8;
    CHECK(std::abs(log_lanes(broadcast(x))[1] - std::log(x)) <= 1e-15 * std::abs(std::log(x)));
  }
}

}  // namespace sigrep::test
