#pragma once

#include <optional>
#include <sigrep/njode/model.hpp>

namespace sigrep::detail {

/// The DefaultEncoder for a number of channels that is known at run time.
template <Real T>
class SizedEncoder {
 public:
  explicit SizedEncoder(Index channels) {
    const int depth = default_depth(channels);
    if (depth > 0) stream_.emplace(TensorShape{static_cast<int>(channels) + 1, depth});
  }

  Index feature_count() const { return stream_ ? stream_->features().size() : 0; }

  void encode(bool restart, const double* point, T* features) {
    if (!stream_) return;
    if (restart) stream_->reset();
    stream_->push(Vector<double>::Map(point, stream_->channels()));
    std::copy_n(stream_->features().data(), feature_count(), features);
  }

  static void visit_fields(auto& self, auto&& visit) {
    if (self.stream_) SignatureStream<T>::visit_fields(*self.stream_, visit);
  }

 private:
  std::optional<SignatureStream<T>> stream_;
};

}  // namespace sigrep::detail
