#include "forecast/model.hpp"

#include <sigrep/io/model_file.hpp>
#include <sigrep/njode.hpp>

#include "support/dispatch.hpp"

namespace forecast {
namespace {

using namespace sigrep;

template <int Channels>
class SizedModel final : public Model {
 public:
  explicit SizedModel(std::uint64_t seed) : model_({.seed = seed}) {}

  FitReport fit(SeriesSpan data, const FitOptions& options, const Callback& callback) override {
    return sigrep::fit(model_, data, options, callback);
  }
  std::vector<ChannelScore> evaluate(SeriesSpan data, int threads) const override {
    return sigrep::evaluate(model_, data, {.threads = threads});
  }
  std::vector<Forecasts> predict(SeriesSpan data, const Times& times,
                                 const PredictOptions& options) const override {
    return sigrep::predict(model_, data, times, options);
  }
  void save(const std::string& file, const io::Metadata& metadata) const override {
    io::save(file, model_, metadata);
  }
  void load(io::TensorFile& file) override { io::load(file, model_); }
  const Calibration& calibration() const override { return model_.calibration(); }
  NjodeShape shape() const override { return model_.shape; }
  Index parameter_count() const override { return model_.parameter_count(); }

 private:
  Forecaster<Channels> model_;
};

}  // namespace

std::unique_ptr<Model> make_model(Index channels, std::uint64_t seed) {
  std::unique_ptr<Model> model;
  example::dispatch_channels<1, 2, 3, 4, 8, 16, 32, 48>(
      channels, [&](auto size) { model = std::make_unique<SizedModel<size()>>(seed); });
  return model;
}

}  // namespace forecast
