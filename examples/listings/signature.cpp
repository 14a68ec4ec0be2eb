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

  // [run-time]
  const int channels = 2;  // neither is known to the compiler
  const int depth = 3;
  const sigrep::BatchView<double> any(data.data(), 64, 100, channels);
  const auto rows = sigrep::signatures(any, depth);
  const sigrep::Tensor<double> first = sigrep::signature(any[0], depth);
  std::cout << log(first * first)[{0, 1}] << rows(0, 0) << '\n';

  std::vector<double> out(64 * sigrep::signature_size({channels, depth}));
  sigrep::signatures_into(any, depth, out);
  // [/run-time]

  // [words]
  const sigrep::WordSet areas(2, {{0, 1}, {1, 0}});
  const sigrep::WordSet graded = sigrep::anisotropic_words({2, 1}, 6);  // time counts twice
  std::cout << sigrep::word_signature(path, areas) << sigrep::word_signatures(batch, graded)
            << '\n';
  // [/words]

  // [chain]
  const auto transform = sigrep::LeadLag{} | sigrep::AddTime{};
  const auto inner = sigrep::transformed(batch, transform);
  const auto features = sigrep::signatures<2>(inner);
  const auto by_inner = sigrep::signatures_backward<2>(inner, features, 2 * features);
  std::cout << sigrep::transformed_backward(batch, transform, by_inner).rows() << '\n';  // 64 * 100
  // [/chain]

  // [intervals]
  const auto windows = sigrep::strided_windows(batch, /*points=*/20, /*stride=*/5);
  const auto window_sigs = sigrep::interval_signatures<3>(batch, windows);  // a row per window
  std::cout << sigrep::interval_signatures_backward<3>(batch, windows, window_sigs).rows() << '\n';
  // [/intervals]
}
