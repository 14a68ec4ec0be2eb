#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace CLI {
class App;
}

namespace example {

/// A command line. Each option writes into the caller's variable, whose value is its default.
class Command {
 public:
  /// The variables that an option can fill. A bool is a flag; a list is separated by commas.
  using Target = std::variant<bool*, int*, long*, std::uint64_t*, double*, std::string*,
                              std::vector<std::string>*>;

  Command(const std::string& name, const std::string& description);

  /// Adds an optional argument: "--paths", "-o,--output", or a positional one such as "FILE".
  void option(const std::string& names, Target target, const std::string& help);

  /// Adds an argument that must be given.
  void required(const std::string& names, Target target, const std::string& help);

  /// Adds a subcommand. Exactly one must then be given, and `execute` calls its `body`.
  Command subcommand(const std::string& name, const std::string& description,
                     std::function<void()> body);

  /// Parses the arguments, calls `body`, and returns the exit status for main. An exception
  /// becomes a line on standard error and status 1; a wrong command line gives status 2.
  int execute(int argc, char** argv, const std::function<void()>& body = [] {});

 private:
  explicit Command(std::shared_ptr<CLI::App> app) : app_(std::move(app)) {}

  std::shared_ptr<CLI::App> app_;
};

}  // namespace example
