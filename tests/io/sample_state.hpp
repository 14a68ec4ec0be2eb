#pragma once

#include <cstdint>
#include <sigrep/core/storage.hpp>
#include <vector>

namespace sigrep::test {

/// A type with every kind of field. data/version1.safetensors holds one, so it must not change.
template <class T = float, int Depth = 3>
struct SampleState {
  enum class Mode { off, on };

  struct Layer {
    Eigen::Matrix<T, 2, 3> weights = Eigen::Matrix<T, 2, 3>::Zero();
    static void visit_fields(auto& self, auto&& visit) { visit("weights", self.weights); }
  };

  Layer layer;
  Vector<double> scales;
  std::vector<std::int32_t> counts;
  std::uint64_t seed = 0;
  bool started = false;
  Mode mode = Mode::off;

  static void visit_fields(auto& self, auto&& visit) {
    const int depth = Depth;
    visit("depth", depth);
    visit("layer", self.layer);
    visit("scales", self.scales);
    visit("counts", self.counts);
    visit("seed", self.seed);
    visit("started", self.started);
    visit("mode", self.mode);
  }
};

}  // namespace sigrep::test
