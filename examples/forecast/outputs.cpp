#include "forecast/outputs.hpp"

#include <csignal>
#include <sigrep/io/safetensors.hpp>
#include <string>
#include <string_view>

#include <unistd.h>

namespace forecast {
namespace {

namespace fs = std::filesystem;
namespace io = sigrep::io;
using sigrep::require;

// Only the start is read, so that a damaged model can be replaced too.
bool is_model(std::string_view start) {
  return start.size() > 8 && start.substr(4).starts_with(std::string_view("\0\0\0\0{", 5)) &&
         start.find("\"sigrep.") != start.npos;
}

bool is_plot(std::string_view start) {
  const std::size_t root = start.find("<svg");
  return root == 0 || (root != start.npos && start.starts_with("<?xml"));
}

bool are_forecasts(std::string_view start) { return start.starts_with(forecasts_header); }

fs::path checked_target(const fs::path& file, const fs::path& data, const char* kind,
                        bool (*is_of_kind)(std::string_view)) {
  if (file.empty()) return file;
  fs::path target = io::write_target(file);
  require(access(target.parent_path().c_str(), W_OK) == 0, file.string(),
          ": cannot write: its folder is read-only");
  if (!exists(target)) return target;
  std::error_code missing_data;
  require(!equivalent(target, data, missing_data), file.string(),
          ": this would overwrite the data");
  io::BinaryInput input(target);
  const std::string start = input.read(std::min(input.remaining(), 8 + io::max_header_bytes));
  require(start.empty() || is_of_kind(start), file.string(),
          ": this would overwrite a file that is not ", kind,
          "; choose another name, or remove the file");
  return target;
}

}  // namespace

void check_outputs(const Outputs& outputs, const fs::path& data) {
  const fs::path model = checked_target(outputs.model, data, "a model", is_model);
  const fs::path forecasts =
      checked_target(outputs.forecasts, data, "a backtest's forecasts", are_forecasts);
  if (outputs.plot.empty()) return;
  require(io::write_target(outputs.plot) != model, "--plot: it would overwrite the model");
  require(io::write_target(outputs.plot) != forecasts, "--plot: it would overwrite the forecasts");
  checked_target(outputs.plot, data, "an SVG plot", is_plot);
}

void prepare_outputs(const Outputs& outputs, const fs::path& data) {
  check_outputs(outputs, data);
  std::signal(SIGPIPE, SIG_IGN);
}

}  // namespace forecast
