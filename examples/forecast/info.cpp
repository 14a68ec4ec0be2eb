#include <iomanip>
#include <iostream>
#include <sigrep/display/numbers.hpp>
#include <sigrep/tabular/model.hpp>

#include "forecast/commands.hpp"

namespace forecast {

void run_info(const Arguments& arguments) {
  using sigrep::display::significant;
  const auto model = sigrep::tabular::Model::load(arguments.model);
  const sigrep::Calibration& calibration = model.engine.calibration();
  const sigrep::Index channels = std::ssize(model.schema.channel_names());
  std::string values;
  for (sigrep::Index channel = 0; channel < channels; ++channel)
    values += (channel == 0 ? "" : ", ") + significant(calibration.channels.centre[channel]);
  std::cout << model.info() << "\nIn C++, with the CMake target sigrep::io:\n\n"
            << "#include <iostream>\n#include <sigrep/io.hpp>\n#include <sigrep/njode.hpp>\n\n"
            << "int main() {\n  const auto model = sigrep::io::load<sigrep::Forecaster<"
            << model.engine.channels() << ">>(" << std::quoted(arguments.model)
            << ");\n  auto filter = model.filter();\n"
            << "  filter.observe(0.0, Eigen::Vector<double, " << channels << ">{{" << values
            << "}});  // a time and its values\n  const sigrep::Forecast& next = filter.predict("
            << significant(calibration.gap, 6) << ");\n"
            << "  std::cout << next.mean[0] << \" +- \" << next.deviation[0] << '\\n';\n}\n";
}

}  // namespace forecast
