#include <iostream>
#include <sigrep/signature.hpp>
#include <vector>

void signature_listings() {
  // [single]
  const sigrep::Path<double, 2> path{{0, 0}, {1, 0}, {1, 1}};  // a row per point
  const auto sig = sigrep::signature<3>(path);                 // Tensor<double, 2, 3>
  std::cout << sig[{0, 1}] << '\n';                            // by word; letters count from 0
  std::cout << sig.coeffs().transpose() << '\n';               // an Eigen vector, level 0 first

  const auto log_sig = sigrep::log_signature<3, sigrep::Basis::lyndon_brackets>(path);
  std::cout << log_sig.names({"t", "x"})[2] << " = " << log_sig.coeffs()[2] << '\n';  // [t,x] = 0.5
  // [/single]

  // [batch]
  const std::vector<double> data(64 * 100 * 2);  // C order: (paths, points, channels)
  const sigrep::BatchView<double, 2> batch(data.data(), 64, 100);
  const auto sigs = sigrep::signatures<3>(batch);  // a row per path, on all threads

  sigrep::RaggedBatch<double, 2> ragged;  // paths of any lengths
  ragged.push_back(path);
  ragged.push_back(path.topRows(2));
  const auto timed = sigrep::transformed(
      ragged, [](const auto& one) { return sigrep::add_basepoint(sigrep::add_time(one)); });
  std::cout << sigrep::signatures<2>(timed, {.threads = 1}) << '\n';
  // [/batch]

  // [backward]
  sigrep::Tensor<double, 2, 3> cotangent;  // zero
  cotangent[{0, 1}] = 1;
  std::cout << sigrep::signature_backward(path, sig, cotangent) << '\n';  // shaped like the path

  const auto gradients = sigrep::signatures_backward<3>(batch, sigs, 2 * sigs);  // of |sigs|^2
  std::cout << gradients.rows() << '\n';                                         // 64 * 100 points
  // [/backward]

  // [stream]
  sigrep::SignatureStream<double, 2, 3> stream;
  sigrep::SlidingSignature<double, 2, 3> latest(50);  // the last 50 points
  for (const auto& point : path.rowwise()) {
    stream.push(point);
    latest.push(point);
  }
  const sigrep::SignatureIndex<double, 2, 3> index(path);
  std::cout << dot(stream.value(), latest.value() - index.between(1, 2)) << '\n';
  // [/stream]
}
