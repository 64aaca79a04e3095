#pragma once

// Options whose values are taken as they were typed. CLI11 by itself reads 016000 as octal, lets NaN through a range,
// and takes [2024] for a list.

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "commands/commands.hpp"

namespace quell::cli {

/// No argument can hold this character, so it can hide a leading bracket from CLI11.
inline constexpr char shield = '\0';

/// In the order that `CLI::App::parse` wants, which is reversed.
inline std::vector<std::string> shielded_arguments(int argc, char** argv) {
  std::vector<std::string> arguments;
  for (int i = argc - 1; i > 0; --i) arguments.push_back(std::string(argv[i][0] == '[' ? 1 : 0, shield) + argv[i]);
  return arguments;
}

inline std::string as_typed(std::string text) {
  std::erase(text, shield);
  return text;
}

inline Path path_from(const std::string& option, const std::string& text) {
  if (text.empty()) throw CLI::ValidationError(option, "the path is empty");
  return as_typed(text);
}

inline std::optional<double> number_from(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// Seconds, mm:ss or hh:mm:ss.
inline std::optional<double> seconds_from(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  const bool has_minutes = colon != std::string_view::npos;
  const std::optional<double> minutes = has_minutes ? seconds_from(text.substr(0, colon)) : 0;
  const std::optional<double> seconds = number_from(text.substr(has_minutes ? colon + 1 : 0));
  const bool valid = minutes && seconds && *seconds >= 0 && *seconds < (has_minutes ? 60 : 1e9);
  return valid ? std::optional(60 * *minutes + *seconds) : std::nullopt;
}

/// Two times with a hyphen between them, or with a colon if both are written alike.
inline TimeRange time_range_from(const std::string& option, const std::string& text) {
  std::vector<std::size_t> colons;
  for (std::size_t at = 0; (at = text.find(':', at)) != std::string::npos; ++at) colons.push_back(at);
  std::size_t middle = text.find('-');
  if (middle == std::string::npos && colons.size() % 2 == 1) middle = colons[colons.size() / 2];
  const auto start = seconds_from(text.substr(0, middle));
  const auto end = middle == std::string::npos ? std::nullopt : seconds_from(text.substr(middle + 1));
  if (!start || !end)
    throw CLI::ValidationError(option, "must be like 2:4.5 in seconds, or like 1:02-1:05, not " + as_typed(text));
  if (*end <= *start) throw CLI::ValidationError(option, "the end must come after the start");
  return {*start, *end};
}

inline CLI::Option* add_path(CLI::App& command, const std::string& name, Path& path, const std::string& help) {
  const auto set = [&path, name](const std::string& text) { path = path_from(name, text); };
  return command.add_option_function<std::string>(name, set, help)->type_name("PATH");
}

inline CLI::Option* add_paths(CLI::App& command, const std::string& name, std::vector<Path>& paths,
                              const std::string& help) {
  const auto set = [&paths, name](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) paths.push_back(path_from(name, text));
  };
  return command.add_option_function<std::vector<std::string>>(name, set, help)->type_name("PATH");
}

struct Limits {
  double low;
  double high;
  std::string in_words;
  /// A unit that may follow the number.
  std::string suffix{};
};

/// `Number` is int, double or an optional double.
template <class Number>
CLI::Option* add_number(CLI::App& command, const std::string& name, Number& number, const Limits& limits,
                        const std::string& help) {
  const auto set = [&number, name, limits](const std::string& text) {
    const std::size_t length = text.size() - (text.ends_with(limits.suffix) ? limits.suffix.size() : 0);
    const double value = number_from(text.substr(0, length)).value_or(NAN);
    const bool is_whole_enough = !std::is_integral_v<Number> || value == std::round(value);
    if (!(value >= limits.low && value <= limits.high && is_whole_enough)) {
      throw CLI::ValidationError(name, "must be " + limits.in_words + ", not " + as_typed(text));
    }
    number = static_cast<Number>(value);
  };
  return command.add_option_function<std::string>(name, set, help)->type_name("N");
}

template <class Value, class Names>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Value& value, const Names& names,
                        const std::string& help) {
  std::vector<std::string> texts;
  std::map<std::string, Value> values;
  for (const auto& [text, named] : names) values[texts.emplace_back(text)] = named;
  const auto set = [&value, values](const std::string& text) { value = values.at(text); };
  return command.add_option_function<std::string>(name, set, help)->check(CLI::IsMember(texts))->type_name("");
}

}  // namespace quell::cli
