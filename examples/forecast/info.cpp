#include <iomanip>
#include <iostream>
#include <sigrep/baseline/describe.hpp>

#include "forecast/commands.hpp"
#include "forecast/model.hpp"
#include "support/table.hpp"

namespace forecast {

using sigrep::Index;

void run_info(const Arguments& arguments) {
  sigrep::io::TensorFile file(arguments.model);
  const Model model = Model::load(file);
  const sigrep::io::SeriesLayout& layout = model.layout;
  const sigrep::Calibration& calibration = model.forecaster.calibration();
  const sigrep::NjodeShape shape = sigrep::Forecaster<>::shape_for(model.forecaster.channels());

  std::vector<std::string> names = layout.channels;
  for (std::size_t column = 0; column < layout.statics.size(); ++column) {
    if (model.coding.words[column].empty()) names.push_back(layout.statics[column]);
    for (const std::string& word : model.coding.words[column])
      names.push_back(layout.statics[column] + " is " + word);
  }
  example::Table channels({"channel", "index", "training readings"});
  std::string values;
  for (Index channel = 0; const std::string& name : names) {
    channels.add(
        {name, std::to_string(channel), std::to_string(calibration.channels.count[channel])});
    values +=
        (channel == 0 ? "" : ", ") + example::significant(calibration.channels.centre[channel]);
    ++channel;
  }
  std::cout << channels << '\n'
            << model.description() << "\ntime:     " << layout.time
            << (model.calendar() ? " (seconds since 1970, UTC)\n" : "\n");
  if (!layout.id.empty()) std::cout << "id:       " << layout.id << '\n';
  if (!layout.name.empty()) std::cout << "long:     " << layout.name << ',' << layout.value << '\n';
  std::cout << "horizon:  " << sigrep::describe_duration(calibration.horizon, model.calendar())
            << "\nwindow:   " << calibration.window << " rows\nnetwork:  latent size "
            << shape.latent << ", " << shape.layers << " layers of " << shape.hidden << ", "
            << model.forecaster.parameter_count() << " weights\n";
  if (!model.training.empty()) std::cout << "training: " << model.training << '\n';
  std::cout << "\nIn C++, with the CMake target sigrep::io:\n\n"
            << "#include <iostream>\n#include <sigrep/io.hpp>\n#include <sigrep/njode.hpp>\n\n"
            << "int main() {\n  const auto model = sigrep::io::load<sigrep::Forecaster<"
            << shape.dim << ">>(" << std::quoted(arguments.model)
            << ");\n  auto filter = model.filter();\n"
            << "  filter.observe(0.0, Eigen::Vector<double, " << names.size() << ">{{" << values
            << "}});  // a time and its values\n  const sigrep::Forecast& next = filter.predict("
            << example::significant(calibration.gap, 6) << ");\n"
            << "  std::cout << next.mean[0] << \" +- \" << next.deviation[0] << '\\n';\n}\n";
}

}  // namespace forecast
