#include "support/experiment.hpp"

#include <iostream>
#include <nlohmann/json.hpp>
#include <sigrep/display/svg.hpp>
#include <sigrep/io/file.hpp>

namespace example {

Experiment::Experiment(const std::string& name, const std::string& description)
    : Command(name, description), out_("out/" + name) {
  option("--out", &out_, "Folder for results.json and the plots");
  option("--seed", &seed_, "Seed of every random draw");
}

int Experiment::run(int argc, char** argv, const std::function<void()>& body) {
  return execute(argc, argv, [&] {
    std::filesystem::create_directories(out_);
    body();
    using nlohmann::json;
    json results{{"seed", seed_}};
    for (const auto& [key, value] : results_) {
      json* entry = &results;
      for (const auto& part : std::filesystem::path(key)) entry = &(*entry)[part.string()];
      std::visit([&](const auto& content) { *entry = content; }, value);
    }
    const std::string text = results.dump(2, ' ', false, json::error_handler_t::replace);
    sigrep::io::write_file(path("results.json"), {text, "\n"});
    std::cerr << "Results are in " << out_ << '\n';
  });
}

std::filesystem::path Experiment::path(const std::string& file_name) const {
  return std::filesystem::path(out_) / file_name;
}

void Experiment::record(const std::string& key, Value value) {
  results_.emplace_back(key, std::move(value));
}

void Experiment::save(const std::string& file_name, const std::vector<Plot>& panels,
                      int columns) const {
  sigrep::io::write_file(path(file_name), {to_svg(panels, columns)});
}

}  // namespace example
