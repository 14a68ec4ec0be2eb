#pragma once

#include <functional>
#include <initializer_list>
#include <sigrep/core/error.hpp>
#include <string>
#include <string_view>
#include <utility>

namespace sigrep::tabular {

/// Takes what the user should hear but is no error, such as that a column was left out.
using Notify = std::function<void(const std::string&)>;

/// The Notify that drops all notes.
inline void ignore_notes(const std::string& /*note*/) {}

/// An interface's names for the settings that an error can advise, such as "--id". Each may be
/// empty.
struct SettingNames {
  std::string_view date_format{};   ///< For "state the date format".
  std::string_view decimal_mark{};  ///< For "state the decimal mark".
  std::string_view encoding{};      ///< For "state the encoding".
  std::string_view columns{};       ///< For "choose among them" and "leave it out".
  std::string_view id{};            ///< For "name the id column".
  std::string_view fit{};           ///< For "refit it".
};

/// Returns `call()`. If that throws an error that ends in advice, the setting's name is added.
template <std::invocable Call>
auto with_setting_names(const SettingNames& names, Call call) {
  try {
    return call();
  } catch (const InvalidInput& error) {
    const std::string_view text = error.what();
    for (const auto& [advice, name] : {std::pair{"state the date format", names.date_format},
                                       {"state the decimal mark", names.decimal_mark},
                                       {"state the encoding", names.encoding},
                                       {"choose among them", names.columns},
                                       {"leave it out", names.columns},
                                       {"name the id column", names.id},
                                       {"refit it", names.fit}}) {
      if (text.ends_with(advice) && !name.empty()) fail(text, " with ", name);
    }
    throw;
  }
}

}  // namespace sigrep::tabular
