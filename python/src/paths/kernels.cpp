#include <sigrep/kernel.hpp>
#include <sigrep/kernel/gram.hpp>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "paths/bindings.hpp"

namespace sigrep::python {
namespace {

enum class StaticKind { linear, gaussian, matern, matern12, matern52 };

/// A kernel with its options. Its functions take two batches of one scalar; see _kernels.py.
class Kernel {
 public:
  Kernel(std::optional<double> tolerance, std::string_view static_kernel,
         const std::vector<double>& scale, bool normalise, std::optional<int> depth, int threads)
      : options_{tolerance, Vector<double>(Vector<double>::Map(scale.data(), std::ssize(scale))),
                 normalise, threads},
        kind_(chosen<StaticKind>("static_kernel", static_kernel,
                                 {"linear", "gaussian", "matern", "matern12", "matern52"})),
        depth_(depth) {}

  /// For all pairs, or for the matched ones as a column.
  nb::object values(nb::handle x, nb::handle y, bool matched) const {
    return visit(x, y, [&]<Real T>(Batch<T> xs, Batch<T> ys) {
      return Layout{xs.size()}.adopted(without_gil([&]() -> RowMatrix<T> {
        if (matched) return signature_kernels(xs, ys, options_, kernel<T>());
        return gram(xs, ys, options_, kernel<T>());
      }));
    });
  }

  nb::object gradients(nb::handle x, nb::handle y, bool matched, nb::handle cotangent) const {
    return visit(x, y, [&]<Real T>(Batch<T> xs, Batch<T> ys) {
      const Rows<T> rows =
          Layout{xs.size()}.read<T>(cotangent, "cotangent", matched ? 1 : ys.size());
      PairGradients<T> both = without_gil([&] {
        return matched ? signature_kernels_backward(xs, ys, rows.matrix, options_, kernel<T>())
                       : gram_backward(xs, ys, rows.matrix, options_, kernel<T>());
      });
      return nb::make_tuple(like(xs, std::move(both.x)), like(ys, std::move(both.y)));
    });
  }

  nb::object symmetric_gradient(nb::handle x, nb::handle cotangent) const {
    return visit(x, x, [&]<Real T>(Batch<T> xs, Batch<T> /*same*/) {
      const Rows<T> rows = Layout{xs.size()}.read<T>(cotangent, "cotangent", xs.size());
      return like(
          xs, without_gil([&] { return gram_backward(xs, rows.matrix, options_, kernel<T>()); }));
    });
  }

  /// The MMD, or else the score.
  nb::object statistic(nb::handle x, nb::handle y, bool is_mmd) const {
    return visit(x, y, [&]<Real T>(Batch<T> xs, Batch<T> ys) {
      return nb::float_(without_gil([&] {
        return is_mmd ? mmd(xs, ys, options_, kernel<T>())
                      : kernel_score(xs, ys, options_, kernel<T>());
      }));
    });
  }

  nb::object statistic_with_gradient(nb::handle x, nb::handle y, bool is_mmd) const {
    return visit(x, y, [&]<Real T>(Batch<T> xs, Batch<T> ys) {
      StatisticWithGradient<T> result = without_gil([&] {
        return is_mmd ? mmd_with_gradient(xs, ys, options_, kernel<T>())
                      : kernel_score_with_gradient(xs, ys, options_, kernel<T>());
      });
      return nb::make_tuple(result.value, like(xs, std::move(result.x)),
                            like(ys, std::move(result.y)));
    });
  }

  nb::object test(nb::handle x, nb::handle y, Index permutations, std::uint64_t seed) const {
    return visit(x, y, [&]<Real T>(Batch<T> xs, Batch<T> ys) {
      const TwoSampleTest result = without_gil(
          [&] { return two_sample_test(xs, ys, {permutations, seed}, options_, kernel<T>()); });
      return nb::make_tuple(result.statistic, result.p_value,
                            vector_array(result.permuted.data(), result.permuted.size()),
                            vector_array(result.scale.data(), result.scale.size()));
    });
  }

  nb::object fitted_scale(nb::handle x, double mean_square) const {
    return visit(x, x, [&]<Real T>(Batch<T> xs, Batch<T> /*same*/) {
      const Vector<double> scale = without_gil([&] {
        return fit_kernel_scale(xs, {.mean_square = mean_square, .threads = options_.threads},
                                kernel<T>());
      });
      return vector_array(scale.data(), scale.size());
    });
  }

 private:
  template <class Body>
  static nb::object visit(nb::handle x, nb::handle y, Body body) {
    const PathsArgument first(x);
    const PathsArgument second(y, "y");
    require(first.is_float() == second.is_float(), "y: expected the dtype of x");
    return first.visit(
        [&]<Real T>(Batch<T> xs) -> nb::object { return body(xs, Batch<T>{&second}); });
  }

  template <Real T>
  static nb::object like(Batch<T> batch, RowMatrix<T> gradient) {
    return batch.paths->per_point().adopted(std::move(gradient));
  }

  template <Real T>
  AnyKernel<T> kernel() const {
    const auto cut = [&]<class Static>(Static whole) {
      return depth_ ? AnyKernel<T>(Truncated<Static>{*depth_, whole}) : AnyKernel<T>(whole);
    };
    if (kind_ == StaticKind::linear) return cut(LinearKernel());
    if (kind_ == StaticKind::gaussian) return cut(GaussianKernel());
    if (kind_ == StaticKind::matern12) return cut(MaternKernel<1>());
    if (kind_ == StaticKind::matern52) return cut(MaternKernel<5>());
    return cut(MaternKernel<3>());
  }

  KernelOptions options_;
  StaticKind kind_;
  std::optional<int> depth_;
};

}  // namespace

void bind_kernels(nb::module_& module) {
  nb::class_<Kernel>(module, "Kernel")
      .def(nb::init<std::optional<double>, std::string_view, const std::vector<double>&, bool,
                    std::optional<int>, int>(),
           nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def("values", &Kernel::values)
      .def("gradients", &Kernel::gradients)
      .def("symmetric_gradient", &Kernel::symmetric_gradient)
      .def("statistic", &Kernel::statistic)
      .def("statistic_with_gradient", &Kernel::statistic_with_gradient)
      .def("test", &Kernel::test)
      .def("fitted_scale", &Kernel::fitted_scale);
}

}  // namespace sigrep::python
