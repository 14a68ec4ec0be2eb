// sigrep's public batch functions behind a C interface, so that compare.py can time them in the
// same process as the peers.

#include <algorithm>
#include <array>
#include <sigrep/signature.hpp>

namespace {

/// (paths, points, dim, depth). The kernels were tuned on the first nine only.
constexpr std::array<std::array<int, 4>, 15> shapes{{
    {256, 100, 2, 3},
    {256, 100, 2, 6},
    {256, 100, 3, 4},
    {128, 256, 4, 6},
    {32, 128, 8, 4},
    {32, 128, 4, 7},
    {16, 128, 16, 4},
    {1, 10000, 3, 5},
    {1, 20, 3, 3},
    {1000, 50, 5, 3},
    {64, 500, 6, 4},
    {200, 30, 12, 3},
    {8, 2000, 2, 8},
    {50, 200, 37, 2},
    {3, 777, 7, 5},
}};

enum class Operation { signature, log_signature, backward };

/// Mirrored in compare.py.
struct Call {
  int shape;
  int scalar_bytes;
  Operation operation;
  int threads;
  const void* paths;
  const void* signatures;
  const void* cotangents;
  void* out;  ///< Null when the call is only timed.
};

template <class T, int Shape>
void run(const Call& call) {
  constexpr int dim = shapes[Shape][2];
  constexpr int depth = shapes[Shape][3];
  const sigrep::BatchView<T, dim> batch(static_cast<const T*>(call.paths), shapes[Shape][0],
                                        shapes[Shape][1]);
  const sigrep::Execution execution{.threads = call.threads};
  const auto rows = [&](const void* data) {
    return Eigen::Map<const sigrep::RowMatrix<T>>(static_cast<const T*>(data), batch.size(),
                                                  sigrep::tensor_size<dim, depth>);
  };
  const auto deliver = [&](const auto& result) {
    if (call.out != nullptr) std::copy_n(result.data(), result.size(), static_cast<T*>(call.out));
  };
  switch (call.operation) {
    case Operation::signature:
      return deliver(sigrep::signatures<depth>(batch, execution));
    case Operation::log_signature:
      return deliver(
          sigrep::log_signatures<depth, sigrep::Basis::lyndon_brackets>(batch, execution));
    case Operation::backward:
      return deliver(sigrep::signatures_backward<depth>(batch, rows(call.signatures),
                                                        rows(call.cotangents), execution));
  }
}

}  // namespace

/// The four numbers of a shape, or null past the last.
extern "C" const int* sigrep_shape(std::size_t shape) {
  return shape < shapes.size() ? shapes[shape].data() : nullptr;
}

extern "C" void sigrep_run(const Call* call) {
  sigrep::unroll<shapes.size()>([&](auto shape) {
    if (shape != call->shape) return;
    (call->scalar_bytes == sizeof(float) ? run<float, shape> : run<double, shape>)(*call);
  });
}
