#include "support/command.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <charconv>
#include <concepts>
#include <iostream>
#include <limits>
#include <stdexcept>

namespace example {
namespace {

/// Passes on a whole number in base 10. CLI11 alone reads 010 as 8, and wraps what is out of range.
template <std::integral T>
std::string in_base_ten(const std::string& text) {
  T value = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] =
      std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), last, value);
  if (error == std::errc() && end == last) return std::to_string(value);
  throw CLI::ValidationError(
      "expected a whole number from " + std::to_string(std::numeric_limits<T>::min()) + " to " +
      std::to_string(std::numeric_limits<T>::max()) + ", got \"" + text + '"');
}

CLI::Option* add(CLI::App& app, const std::string& names, Command::Target target,
                 const std::string& help) {
  const auto add_typed = [&]<class T>(T* value) {
    if constexpr (std::is_same_v<T, bool>) {
      return app.add_flag(names, *value, help);
    } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
      return app.add_option(names, *value, help)->delimiter(',')->allow_extra_args(false);
    } else if constexpr (std::integral<T>) {
      return app.add_option(names, *value, help)->capture_default_str()->transform(in_base_ten<T>);
    } else {
      return app.add_option(names, *value, help)->capture_default_str();
    }
  };
  return std::visit(add_typed, target);
}

}  // namespace

Command::Command(const std::string& name, const std::string& description)
    : app_(std::make_shared<CLI::App>(description, name)) {}

void Command::option(const std::string& names, Target target, const std::string& help) {
  add(*app_, names, target, help);
}

void Command::required(const std::string& names, Target target, const std::string& help) {
  add(*app_, names, target, help)->required()->default_str("");
}

Command Command::subcommand(const std::string& name, const std::string& description,
                            std::function<void()> body) {
  app_->require_subcommand(1);
  CLI::App* child = app_->add_subcommand(name, description)->callback(std::move(body));
  return Command(std::shared_ptr<CLI::App>(app_, child));
}

int Command::execute(int argc, char** argv, const std::function<void()>& body) {
  try {
    app_->parse(argc, argv);
    body();
    if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
    return 0;
  } catch (const CLI::ParseError& error) {
    return app_->exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    std::cerr << app_->get_name() << ": " << error.what() << '\n';
    return 1;
  }
}

}  // namespace example
