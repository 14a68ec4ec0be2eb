#include "forecast/model.hpp"

#include <sigrep/baseline/describe.hpp>
#include <sigrep/io/model_file.hpp>

#include "forecast/data.hpp"

namespace forecast {

namespace io = sigrep::io;
using sigrep::Index;

Model Model::load(io::TensorFile& file) {
  Model model{sigrep::Forecaster<>(), stored_layout(file), stored_coding(file)};
  io::load(file, model.forecaster);
  sigrep::require(
      std::ssize(model.layout.channels) + model.coding.channels() <= model.forecaster.channels(),
      file.name(), ": the file is corrupt: it names more channels than its model has");
  if (file.metadata().contains("training")) model.training = file.metadata().at("training");
  return model;
}

void Model::save(const std::string& file) const {
  io::Metadata metadata = to_metadata(layout, coding);
  metadata["training"] = training;
  io::save(file, forecaster, metadata);
}

std::vector<Index> Model::channels(sigrep::Role role) const {
  const sigrep::Baseline& baseline = forecaster.baseline();
  std::vector<Index> found;
  for (Index channel = 0; channel < std::ssize(layout.channels); ++channel) {
    if (role == (baseline.channels() > 0 ? baseline.choices(channel).role : sigrep::Role::target))
      found.push_back(channel);
  }
  return found;
}

std::string Model::description() const {
  const sigrep::Baseline& baseline = forecaster.baseline();
  const sigrep::Calibration& calibration = forecaster.calibration();
  std::string text;
  for (Index channel = 0; const std::string& name : layout.channels) {
    const bool follows = calibration.follows_last[channel] != 0;
    text += name + ": ";
    if (baseline.channels() == 0) {
      text += calibration.channels.count[channel] == 0 ? "never observed"
              : follows                                ? "the last observation"
                                                       : "learned";
    } else {
      const sigrep::ChannelChoices& choices = baseline.choices(channel);
      text += describe(choices, calendar());
      if (choices.role == sigrep::Role::target && choices.count > 0) {
        text += !follows ? ".\n  The network corrects the baseline's mean and spread"
                : forecaster.is_baseline()
                    ? ".\n  The network added nothing on validation, so this is the baseline alone"
                    : ".\n  The mean is the baseline's, and the network corrects the spread";
      }
    }
    text += ".\n";
    ++channel;
  }
  return text;
}

}  // namespace forecast
