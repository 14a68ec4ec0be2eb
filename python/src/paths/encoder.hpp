#pragma once

#include <sigrep/data/encoder.hpp>
#include <sigrep/io/model_file.hpp>

#include "paths/bindings.hpp"

namespace sigrep::python {

/// Any PathEncoder, so that Python sees one class. Its members hold the GIL, which orders the calls
/// of several threads.
class Encoder {
 public:
  virtual ~Encoder() = default;
  virtual Encoder* copy() const = 0;  ///< nanobind takes ownership.
  virtual void reset() = 0;
  virtual void push(const Eigen::Map<const Vector<double>>& point) = 0;
  virtual nb::object features() = 0;
  virtual detail::PackedFields packed() const = 0;
  virtual void load(io::TensorFile& file) = 0;
};

/// A reservoir or a sketch. With `all`, states have a row per point, and else one per path.
class Reservoir : public Encoder {
 public:
  virtual nb::object states(nb::handle x, bool all, int threads) const = 0;
  virtual nb::object gradient(nb::handle x, nb::handle cotangent, bool all, int threads) const = 0;
  virtual nb::object scales() const = 0;
  virtual void set_scales(const Vector<double>& scales) = 0;
};

template <PathEncoder E, std::derived_from<Encoder> Base>
class EncoderOf : public Base {
 public:
  explicit EncoderOf(E encoder) : encoder_(std::move(encoder)) {}

  void reset() override { encoder_.reset(); }
  void push(const Eigen::Map<const Vector<double>>& point) override { encoder_.push(point); }
  nb::object features() override {
    const auto& features = encoder_.features();
    return vector_array(features.data(), features.size());
  }
  detail::PackedFields packed() const override { return detail::PackedFields(encoder_); }
  void load(io::TensorFile& file) override { io::load(file, encoder_); }

 protected:
  E encoder_;
};

}  // namespace sigrep::python
