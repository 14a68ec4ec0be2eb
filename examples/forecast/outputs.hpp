#pragma once

#include <filesystem>
#include <string_view>

namespace forecast {

/// The first line of a backtest's forecasts.
inline constexpr std::string_view forecasts_header =
    "id,channel,origin,time,lead,value,mean,sd,q0.1,q0.9";

/// The files that a command writes. Each may be empty.
struct Outputs {
  std::filesystem::path model{}, plot{}, forecasts{};
};

/// Refuses a place that cannot take its file, or that holds a file of another kind.
void check_outputs(const Outputs& outputs, const std::filesystem::path& data);

/// The same before any training. From then on a closed pipe does not end the program before it has
/// saved.
void prepare_outputs(const Outputs& outputs, const std::filesystem::path& data);

}  // namespace forecast
