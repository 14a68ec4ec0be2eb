#include <sigrep/algebra/rows.hpp>
#include <sigrep/signature/invert.hpp>

#include "paths/bindings.hpp"

// Operations on arrays of signatures, of shape (..., coefficients). They run in double.

namespace sigrep::python {
namespace {

using Signature = Tensor<double>;
using Brackets = LogSignature<double, dynamic, dynamic, Basis::lyndon_brackets>;
using Words = LogSignature<double, dynamic, dynamic, Basis::lyndon_words>;

/// The rows of an argument, which must have this width, and their layout.
struct Operand {
  Operand(nb::handle value, const char* name, Index width)
      : rows(rows_of<double>(value, name)), layout(Layout::of_rows(rows.array)) {
    layout.read<double>(rows.array, name, width);
  }

  Rows<double> rows;
  Layout layout;
};

RowMatrix<double> with_level_zero(const Rows<double>& rows, double level_zero) {
  const auto& from = rows.matrix;
  RowMatrix<double> whole(from.rows(), from.cols() + 1);
  for (Index row = 0; row < from.rows(); ++row) {
    whole(row, 0) = level_zero;
    std::copy_n(from.data() + row * from.cols(), from.cols(), &whole(row, 0) + 1);
  }
  return whole;
}

nb::object combine(nb::handle first, nb::handle second, int channels, int depth, int threads) {
  const Index width = signature_size({channels, depth}) - 1;
  const Operand a(first, "a", width);
  const Rows<double> b = a.layout.read<double>(second, "b", width);
  return a.layout.written<double>(width, [&](std::span<double> out) {
    drop_level_zero(products(with_level_zero(a.rows, 1.0), with_level_zero(b, 1.0),
                             {channels, depth}, {threads}),
                    out);
  });
}

nb::tuple combine_gradients(nb::handle first, nb::handle second, int channels, int depth,
                            nb::handle cotangent, int threads) {
  const Index width = signature_size({channels, depth}) - 1;
  const Operand a(first, "a", width);
  const Rows<double> b = a.layout.read<double>(second, "b", width);
  const Rows<double> rows = a.layout.read<double>(cotangent, "cotangent", width);
  ProductGradients<RowMatrix<double>> gradients;
  const nb::object left = a.layout.written<double>(width, [&](std::span<double> out) {
    gradients = products_backward(with_level_zero(a.rows, 1.0), with_level_zero(b, 1.0),
                                  with_level_zero(rows, 0.0), {channels, depth}, {threads});
    drop_level_zero(gradients.left, out);
  });
  const auto right = [&](std::span<double> out) { drop_level_zero(gradients.right, out); };
  return nb::make_tuple(left, a.layout.written<double>(width, right));
}

/// Calls `convert(row, out)` for each row, where `out` is its share of the result.
template <class Convert>
nb::object converted(const Operand& from, const Layout& layout, Index width, Convert convert) {
  return layout.written<double>(width, [&](std::span<double> out) {
    const auto& rows = from.rows.matrix;
    detail::for_each_row(rows.rows(), rows.cols(), {1}, [&](Index row, NoWorkspace& /*unused*/) {
      convert(&rows.data()[row * rows.cols()], out.data() + row * (std::ssize(out) / rows.rows()));
    });
  });
}

Signature signature_at(TensorShape shape, const double* row) {
  Signature signature = Signature::identity(shape);
  std::copy_n(row, signature.coeffs().size() - 1, signature.data() + 1);
  return signature;
}

nb::object logarithms(nb::handle signature, int channels, int depth, std::string_view basis_name) {
  const TensorShape shape{channels, depth};
  const Operand from(signature, "signature", signature_size(shape) - 1);
  const Basis basis = basis_named(basis_name);
  const Index width = lyndon_size(shape);
  return converted(from, from.layout, width, [&](const double* row, double* out) {
    if (basis == Words::basis) {
      std::copy_n(to_log_signature<Words::basis>(signature_at(shape, row)).data(), width, out);
    } else {
      std::copy_n(to_log_signature<Brackets::basis>(signature_at(shape, row)).data(), width, out);
    }
  });
}

nb::object exponentials(nb::handle log_signature, int channels, int depth,
                        std::string_view basis_name) {
  const TensorShape shape{channels, depth};
  const Operand from(log_signature, "log_signature", lyndon_size(shape));
  const Basis basis = basis_named(basis_name);
  const Index width = signature_size(shape) - 1;
  return converted(from, from.layout, width, [&](const double* row, double* out) {
    const auto coordinates = Vector<double>::Map(row, from.rows.matrix.cols());
    const Signature signature = basis == Words::basis ? to_signature(Words(shape, coordinates))
                                                      : to_signature(Brackets(shape, coordinates));
    std::copy_n(signature.data() + 1, width, out);
  });
}

nb::object inverted(nb::handle signature, int channels, int depth) {
  const TensorShape shape{channels, depth};
  const Operand from(signature, "signature", signature_size(shape) - 1);
  const Layout layout = from.layout.times(depth + 1);
  return converted(from, layout, channels, [&](const double* row, double* out) {
    const Path<double> path = invert_signature(signature_at(shape, row));
    std::copy_n(path.data(), path.size(), out);
  });
}

}  // namespace

void bind_algebra(nb::module_& module) {
  module.def("combine_signatures", combine);
  module.def("combine_signatures_backward", combine_gradients);
  module.def("to_log_signature", logarithms);
  module.def("to_signature", exponentials);
  module.def("invert_signature", inverted);
}

}  // namespace sigrep::python
