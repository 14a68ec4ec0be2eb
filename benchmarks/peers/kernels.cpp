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
  void* out;      ///< Null when the call is only timed.
  bool run_time;  ///< Whether the shape is left to run time.
};

template <class T, int Dim, class Depth>
void run(const Call& call, Depth depth) {
  const auto& shape = shapes[static_cast<std::size_t>(call.shape)];
  const sigrep::BatchView<T, Dim> batch(static_cast<const T*>(call.paths), shape[0], shape[1],
                                        shape[2]);
  const sigrep::Execution execution{.threads = call.threads};
  const auto rows = [&](const void* data) {
    return Eigen::Map<const sigrep::RowMatrix<T>>(static_cast<const T*>(data), batch.size(),
                                                  sigrep::level_start(shape[2], depth + 1));
  };
  const auto deliver = [&](const auto& result) {
    if (call.out != nullptr) std::copy_n(result.data(), result.size(), static_cast<T*>(call.out));
  };
  switch (call.operation) {
    case Operation::signature:
      return deliver(sigrep::signatures(batch, depth, execution));
    case Operation::log_signature:
      return deliver(
          sigrep::log_signatures(batch, depth, sigrep::Basis::lyndon_brackets, execution));
    case Operation::backward:
      return deliver(sigrep::signatures_backward(batch, depth, rows(call.signatures),
                                                 rows(call.cotangents), execution));
  }
}

template <int Dim, class Depth>
void run_either_scalar(const Call& call, Depth depth) {
  (call.scalar_bytes == sizeof(float) ? run<float, Dim, Depth> : run<double, Dim, Depth>)(call,
                                                                                          depth);
}

}  // namespace

/// The four numbers of a shape, or null past the last.
extern "C" const int* sigrep_shape(std::size_t shape) {
  return shape < shapes.size() ? shapes[shape].data() : nullptr;
}

extern "C" void sigrep_run(const Call* call) {
  if (call->run_time) {
    return run_either_scalar<sigrep::dynamic>(*call,
                                              shapes[static_cast<std::size_t>(call->shape)][3]);
  }
  sigrep::unroll<shapes.size()>([&](auto shape) {
    if (shape != call->shape) return;
    run_either_scalar<shapes[shape][2]>(*call, sigrep::fixed_depth<shapes[shape][3]>);
  });
}
