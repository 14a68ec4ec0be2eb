#include "dynamics/tasks.hpp"

#include <algorithm>
#include <cmath>
#include <sigrep/process/gaussian.hpp>

#include <Eigen/Geometry>

namespace dynamics {
namespace {

using namespace sigrep;
using Frame = Eigen::Matrix<double, 20, 3>;

template <int Dim>
Path<double, Dim> brownian(Index steps, Random& random) {
  Path<double, Dim> path = Path<double, Dim>::Zero(steps + 1, Dim);
  random.fill_normal(path.bottomRows(steps), 1 / std::sqrt(static_cast<double>(steps)));
  for (Index point = 1; point <= steps; ++point) path.row(point) += path.row(point - 1);
  return path;
}

Eigen::Vector3d rolled(const Path<double, 3>& control) {
  Eigen::Vector3d y = Eigen::Vector3d::UnitZ();
  for (Index point = 1; point < control.rows(); ++point) {
    const Eigen::Vector3d turn = control.row(point) - control.row(point - 1);
    y = Eigen::AngleAxisd(turn.norm(), turn.normalized()) * y;
  }
  return y;
}

Frame orthonormal(Frame frame) {
  for (Index col = 0; col < 3; ++col) {
    for (Index done = 0; done < col; ++done)
      frame.col(col) -= frame.col(done).dot(frame.col(col)) * frame.col(done);
    frame.col(col).normalize();
  }
  return frame;
}

Frame random_frame(std::uint64_t seed) {
  Frame frame;
  Random(seed).fill_normal(frame);
  return orthonormal(frame);
}

}  // namespace

Data<2> double_well(Index count, Random random) {
  Data<2> data{.targets = RowMatrix<double>::Ones(101 * count, 1)};
  for (Index index = 0; index < count; ++index) {
    Path<double, 2> path(101, 2);
    path << Vector<double>::LinSpaced(101, 0, 1), brownian<1>(100, random);
    double* y = &data.targets(101 * index, 0);
    for (Index i = 0; i < 100; ++i)
      y[i + 1] = y[i] + y[i] * (2 - y[i] * y[i]) / 100 + path(i + 1, 1) - path(i, 1);
    data.paths.push_back(path);
  }
  return data;
}

Data<3> rolling_sphere(Index count, Random random) {
  Data<3> data{.targets = RowMatrix<double>(count, 3)};
  for (Index index = 0; index < count; ++index) {
    data.paths.push_back(brownian<3>(32, random));
    data.targets.row(index).head<3>() = rolled(data.paths[index]);
  }
  return data;
}

Data<20> hidden_factors(Index count, Random random, bool isotropic) {
  const Frame frame = random_frame(1);
  Data<20> data{.targets = RowMatrix<double>(count, 3)};
  for (Index index = 0; index < count; ++index) {
    Path<double, 20> path = brownian<20>(32, random);
    if (!isotropic) path = 0.02 * path + brownian<3>(32, random).lazyProduct(frame.transpose());
    data.paths.push_back(path);
    data.targets.row(index).head<3>() = rolled(path.lazyProduct(frame));
  }
  return data;
}

Data<21> fractional_ou(Index count, Random random) {
  const Vector<double> times = Vector<double>::LinSpaced(101, 0, 1);
  const auto draw_noise = fractional_brownian_motion(0.3).sampler({times.data(), 101});
  const Eigen::Matrix<double, 20, 20> theta =
      Eigen::MatrixXd::NullaryExpr(20, 20, [](Index i, Index j) {
        return static_cast<double>(std::min(i, j) + 1) / static_cast<double>(std::max(i, j) + 1);
      });
  Data<21> data{.targets = RowMatrix<double>::Ones(101 * count, 20)};
  for (Index index = 0; index < count; ++index) {
    Path<double, 21> path(101, 21);
    path.col(0) = times;
    for (Index channel = 1; channel < 21; ++channel) path.col(channel) = draw_noise(random);
    auto y = data.targets.middleRows(101 * index, 101);
    for (Index i = 0; i < 100; ++i) {
      y.row(i + 1) = y.row(i) + (1 - y.row(i).array()).matrix() * theta / 100 +
                     (path.row(i + 1) - path.row(i)).tail(20);
    }
    data.paths.push_back(path);
  }
  return data;
}

Frame principal_directions(const Data<20>& data) {
  Eigen::Matrix<double, 20, 20> scatter = Eigen::Matrix<double, 20, 20>::Zero();
  for (Index index = 0; index < data.paths.size(); ++index) {
    const auto path = data.paths[index];
    for (Index point = 1; point < path.rows(); ++point) {
      const Point<double, 20> step = path.row(point) - path.row(point - 1);
      scatter += step.lazyProduct(step.transpose());
    }
  }
  Frame frame = random_frame(2);
  for (int round = 0; round < 50; ++round)
    frame = orthonormal(scatter.lazyProduct(frame));  // subspace iteration
  return frame;
}

double error_of(const RowMatrix<double>& predicted, const RowMatrix<double>& truth, Index paths) {
  const RowMatrix<double> errors = predicted - truth;
  if (truth.rows() == paths)
    return errors.squaredNorm() /
           RowMatrix<double>(truth.rowwise() - truth.colwise().mean()).squaredNorm();
  const Index points = truth.rows() / paths;
  double sum = 0;
  for (Index row = 0; row < truth.rows(); row += points) {
    sum +=
        errors.middleRows(row, points).squaredNorm() / truth.middleRows(row, points).squaredNorm();
  }
  return sum / static_cast<double>(paths);
}

}  // namespace dynamics
