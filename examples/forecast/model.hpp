#pragma once

#include <functional>
#include <memory>
#include <sigrep/io/safetensors.hpp>
#include <sigrep/njode/calibration.hpp>
#include <sigrep/njode/evaluate.hpp>
#include <sigrep/njode/predict.hpp>
#include <sigrep/njode/progress.hpp>

namespace forecast {

/// A sigrep::Forecaster whose size is chosen at run time.
class Model {
 public:
  using Times = std::vector<std::vector<double>>;
  using Callback = std::function<bool(const sigrep::FitStatus&)>;

  virtual ~Model() = default;
  virtual sigrep::FitReport fit(sigrep::SeriesSpan data, const sigrep::FitOptions& options,
                                const Callback& callback) = 0;
  virtual std::vector<sigrep::ChannelScore> evaluate(sigrep::SeriesSpan data,
                                                     int threads) const = 0;
  virtual std::vector<sigrep::Forecasts> predict(sigrep::SeriesSpan data, const Times& times,
                                                 const sigrep::PredictOptions& options) const = 0;
  virtual void save(const std::string& file, const sigrep::io::Metadata& metadata) const = 0;
  virtual void load(sigrep::io::TensorFile& file) = 0;
  virtual const sigrep::Calibration& calibration() const = 0;
  virtual sigrep::NjodeShape shape() const = 0;
  virtual sigrep::Index parameter_count() const = 0;
};

/// The smallest compiled Forecaster that holds `channels`, with fresh weights.
std::unique_ptr<Model> make_model(sigrep::Index channels, std::uint64_t seed = 0);

}  // namespace forecast
