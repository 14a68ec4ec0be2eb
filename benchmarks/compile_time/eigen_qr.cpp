#include <Eigen/Dense>

int main(int argc, char** /*argv*/) {
  const Eigen::MatrixXd matrix = Eigen::MatrixXd::Random(10 * argc, 10 * argc);
  const Eigen::VectorXd solution =
      matrix.colPivHouseholderQr().solve(Eigen::VectorXd::Ones(10 * argc));
  return solution[0] > 0 ? 0 : 1;
}
