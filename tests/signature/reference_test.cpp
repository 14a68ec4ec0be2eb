#include <fstream>
#include <nlohmann/json.hpp>
#include <sigrep/signature.hpp>

#include "support/paths.hpp"

// signature_cases.json holds values from iisignature 0.24 and Signatory 1.2.7, without level 0 and
// with letters that count from 1.

namespace sigrep::test {
namespace {

using Numbers = std::vector<double>;

Numbers numbers(const nlohmann::json& array) {
  if (!array[0].is_array()) return array.get<Numbers>();
  Numbers all;
  for (const auto& row : array) {
    for (const double value : row) all.push_back(value);
  }
  return all;
}

void check_field(const nlohmann::json& reference, const std::string& field, const double* actual) {
  const Numbers expected = numbers(reference[field]);
  const Eigen::Map<const Eigen::ArrayXd> truth(expected.data(), std::ssize(expected));
  const Eigen::Map<const Eigen::ArrayXd> values(actual, truth.size());
  const double tolerance = field.starts_with("logsig") ? 1e-10 : 1e-12;
  CAPTURE(field);
  CHECK(all_finite(actual, truth.size()));
  CHECK((values - truth).abs().maxCoeff() <= tolerance * std::max(1.0, truth.abs().maxCoeff()));
}

template <int Dim, int Depth, Basis B>
void check_logs(const nlohmann::json& reference, const std::string& field,
                BatchView<double, Dim> batch) {
  CHECK(reference[field].size() == log_signature_size<Dim, Depth>);
  check_field(reference, field, log_signature<Depth, B>(batch[0]).data());
  check_field(reference, field, &log_signatures<Depth, B>(batch)(batch.size() - 1, 0));
  LogSignatureStream<double, Dim, Depth, B> stream;
  for (Index point = 0; point < batch[0].rows(); ++point) stream.push(batch[0].row(point));
  check_field(reference, field, stream.value().data());
}

template <int Dim, int Depth>
int check_if_shaped(const nlohmann::json& reference) {
  if (reference["dim"] != Dim || reference["depth"] != Depth) return 0;
  constexpr Index copies = 101;  // enough to run on the lanes, and no multiple of their number
  const Numbers points = numbers(reference["path"]);
  Numbers repeated;
  for (Index i = 0; i < copies; ++i) repeated.insert(repeated.end(), points.begin(), points.end());
  const BatchView<double, Dim> batch(repeated.data(), copies, std::ssize(points) / Dim);

  const auto sig = signature<Depth>(batch[0]);
  const RowMatrix<double> sigs = signatures<Depth>(batch);
  SignatureStream<double, Dim, Depth> stream;
  for (Index point = 0; point < batch[0].rows(); ++point) stream.push(batch[0].row(point));
  for (const double* const coeffs : {sig.data(), &sigs(copies - 1, 0), stream.value().data()}) {
    CHECK(coeffs[0] == 1);
    check_field(reference, "signature", coeffs + 1);
  }

  check_logs<Dim, Depth, Basis::lyndon_words>(reference, "logsig_lyndon_words", batch);
  check_logs<Dim, Depth, Basis::lyndon_brackets>(reference, "logsig_lyndon_brackets", batch);
  CHECK(LogSignature<double, Dim, Depth, Basis::lyndon_brackets>::names(
            {"1", "2", "3", "4", "5", "6"}) ==
        reference["lyndon_basis"].get<std::vector<std::string>>());

  Tensor<double, Dim, Depth> cotangent;
  std::ranges::copy(numbers(reference["cotangent"]), cotangent.data() + 1);
  RowMatrix<double> cotangents(copies, sig.size);
  for (Index i = 0; i < copies; ++i) std::copy_n(cotangent.data(), sig.size, &cotangents(i, 0));
  check_field(reference, "path_gradient", signature_backward(batch[0], sig, cotangent).data());
  const auto gradients = signatures_backward<Depth>(batch, sigs, cotangents);
  check_field(reference, "path_gradient", &gradients(gradients.rows() - batch[0].rows(), 0));
  return 1;
}

}  // namespace

TEST_CASE("every reference case matches through every interface") {
  const auto cases =
      nlohmann::json::parse(std::ifstream(SIGREP_TEST_DIR "/signature/signature_cases.json"));
  REQUIRE(cases.size() == 15);
  for (const auto& c : cases) {
    CAPTURE(c["name"].get<std::string>());
    const int matched =
        check_if_shaped<1, 7>(c) + check_if_shaped<2, 4>(c) + check_if_shaped<2, 6>(c) +
        check_if_shaped<2, 7>(c) + check_if_shaped<3, 3>(c) + check_if_shaped<3, 4>(c) +
        check_if_shaped<3, 5>(c) + check_if_shaped<3, 6>(c) + check_if_shaped<4, 2>(c) +
        check_if_shaped<4, 3>(c) + check_if_shaped<4, 5>(c) + check_if_shaped<5, 4>(c) +
        check_if_shaped<6, 1>(c) + check_if_shaped<6, 3>(c);
    CHECK(matched == 1);
  }
}

}  // namespace sigrep::test
