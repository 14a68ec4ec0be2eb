#include <sigrep/signature.hpp>

int main(int argc, char** /*argv*/) {
  const sigrep::Path<double, 3> path = sigrep::Path<double, 3>::Random(100 * argc, 3);
  const sigrep::BatchView<double, 3> batch(path.data(), 10, 10 * argc);
  return sigrep::signature<4>(path)[{0, 1}] + sigrep::signatures<4>(batch)(0, 1) > 0 ? 0 : 1;
}
