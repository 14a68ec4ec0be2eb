#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "support/command.hpp"
#include "support/plot.hpp"
#include "support/table.hpp"

namespace example {

/// A command with --out DIR and --seed N, which leaves results.json and its plots in DIR:
///
///     Experiment experiment("fbm", "What it does.");
///     experiment.option("--paths", &paths, "Number of paths");
///     return experiment.run(argc, argv, [&] { experiment.record("metric", ...); });
class Experiment : public Command {
 public:
  /// What results.json can hold.
  using Value = std::variant<double, std::string, std::vector<double>>;

  Experiment(const std::string& name, const std::string& description);
  Experiment(const Experiment&) = delete;
  Experiment& operator=(const Experiment&) = delete;

  /// Like `execute`. It makes the folder before `body`, and writes results.json after it.
  int run(int argc, char** argv, const std::function<void()>& body);

  /// The value of --seed.
  std::uint64_t seed() const { return seed_; }

  /// The place of a file under --out.
  std::filesystem::path path(const std::string& file_name) const;

  /// Adds an entry to results.json. Slashes nest it: "table/plain" is results["table"]["plain"].
  void record(const std::string& key, Value value);

  /// Writes the panels as one SVG file under --out, `columns` of them to a row.
  void save(const std::string& file_name, const std::vector<Plot>& panels, int columns = 2) const;

 private:
  std::string out_;
  std::uint64_t seed_ = 1;
  std::vector<std::pair<std::string, Value>> results_;
};

}  // namespace example
