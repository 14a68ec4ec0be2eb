#include "physionet/training.hpp"

#include <iostream>
#include <sigrep/njode.hpp>
#include <sigrep/reservoir/randomized_signature.hpp>

namespace physionet {
namespace {

using sigrep::Forecasts;
using sigrep::Series;

sigrep::FitOptions fit_options(const Ranges& ranges, int epochs, std::uint64_t seed) {
  // Each epoch hides a stay from a random time in its middle half on, and scores the hidden rows
  // alike however far ahead they are, as the task does.
  sigrep::FitOptions options{
      .epochs = epochs,
      .batch = 32,
      .learning_rate = 3e-3,
      .weight_decay = 0.5,
      .loss = sigrep::Loss::noisy,
      .per_channel_mean = true,
      .withhold = {.cut = 1, .earliest = 0.25, .latest = 0.75, .seen_weight = 0.3, .decay = 0},
      .fallback = false,
      .seed = seed};
  for (Index channel = 0; channel < channel_count; ++channel) {
    options.channel_weights.push_back(channel < 4 ? 0 : std::pow(ranges.scale(channel), -2));
  }
  return options;
}

template <sigrep::Trainable Model>
Forecaster from_first_days(const Model& model, const Ranges& ranges) {
  return [model, ranges](const std::vector<Stay>& stays) {
    std::vector<Series> first_days;
    std::vector<std::vector<double>> times;
    for (const Stay& stay : stays) {
      const Index rows = stay.series.rows_until(first_day);
      first_days.push_back(ranges.cleaned(stay.series.slice(0, rows)));
      times.emplace_back(stay.series.times().begin() + rows, stay.series.times().end());
    }
    return sigrep::predict(model, first_days, times);
  };
}

template <class Encoder>
Forecaster train_model(const sigrep::Split& split, const Ranges& ranges, int epochs,
                       std::uint64_t seed, const Encoder& encoder) {
  constexpr sigrep::NjodeShape shape{.dim = channel_count, .latent = 64, .hidden = 64, .layers = 1};
  sigrep::PdNjOde<float, shape, Encoder> model({.seed = seed, .dropout = 0.2, .step = 3600},
                                               encoder);
  sigrep::Progress progress(std::cerr);
  sigrep::fit(model, split.train, split.held_out, fit_options(ranges, epochs, seed), progress);
  return from_first_days(model, ranges);
}

/// The library's Forecaster with no option at all. It has not been told of the task.
Forecaster train_default(const std::vector<Stay>& train, const Ranges& ranges, std::uint64_t seed) {
  std::vector<Series> data;
  data.reserve(train.size());
  for (const Stay& stay : train) data.push_back(ranges.cleaned(stay.series));
  sigrep::Forecaster<channel_count> model({.seed = seed});
  sigrep::fit(model, data, {.seed = seed}, sigrep::Progress(std::cerr));
  return from_first_days(model, ranges);
}

Forecaster train_member(const sigrep::Split& split, const Ranges& ranges, const Settings& settings,
                        std::uint64_t seed) {
  const auto with = [&](const auto& encoder) {
    return train_model(split, ranges, settings.epochs, seed, encoder);
  };
  constexpr int dim = channel_count + 1;
  if (settings.encoder == "none") return with(sigrep::NoEncoder{});
  if (settings.encoder == "signature") return with(sigrep::SignatureStream<float, dim, 2>{});
  sigrep::require(settings.encoder == "randomized",
                  "--encoder: expected randomized, signature or none, got ", settings.encoder);
  sigrep::ShiftReservoir<float, dim, 64> reservoir(
      {.seed = seed, .solver = {sigrep::CdeMethod::euler}});
  reservoir.set_scales(sigrep::Point<double, dim>::Constant(1 / std::sqrt(dim)));
  return with(reservoir);
}

/// The mean and the standard deviation of an even mixture of the members' forecasts.
std::vector<Forecasts> mixture(const std::vector<Forecaster>& members,
                               const std::vector<Stay>& stays) {
  std::vector<Forecasts> all = members[0](stays);
  for (std::size_t member = 1; member < members.size(); ++member) {
    const std::vector<Forecasts> next = members[member](stays);
    const double share = 1 / static_cast<double>(member + 1);
    for (std::size_t stay = 0; stay < all.size(); ++stay) {
      const sigrep::RowMatrix<double> gap = next[stay].mean - all[stay].mean;
      all[stay].mean += share * gap;
      all[stay].deviation =
          ((1 - share) * (all[stay].deviation.cwiseAbs2() + share * gap.cwiseAbs2()) +
           share * next[stay].deviation.cwiseAbs2())
              .cwiseSqrt();
    }
  }
  return all;
}

}  // namespace

Forecaster train_forecaster(const std::vector<Stay>& train, const std::vector<Stay>& validation,
                            const Ranges& ranges, const Settings& settings) {
  sigrep::require(settings.members >= 1, "--members: expected 1 or more, got ", settings.members);
  if (settings.defaults) return train_default(train, ranges, settings.seed);
  sigrep::Split split;
  for (const Stay& stay : train) split.train.push_back(ranges.cleaned(stay.series));
  for (const Stay& stay : validation) {
    Series& series = split.held_out.emplace_back(ranges.cleaned(stay.series));
    series.score_from(series.rows_until(first_day));
    series.hide_from(std::max<Index>(series.rows_until(first_day), 1));
  }
  std::vector<Forecaster> members;
  for (int member = 0; member < settings.members; ++member) {
    std::cerr << "Model " << member + 1 << " of " << settings.members << '\n';
    members.push_back(
        train_member(split, ranges, settings, sigrep::Random(settings.seed, member).bits()));
  }
  return [members](const std::vector<Stay>& stays) { return mixture(members, stays); };
}

}  // namespace physionet
