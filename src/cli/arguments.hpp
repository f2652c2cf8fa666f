#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/validate/validate.hpp"
#include "core/parallel.hpp"
#include "measurements/read.hpp"
#include "output/sheet.hpp"
#include "platform/platform.hpp"
#include "platform/platform_file.hpp"

namespace collsim::cli {

/// A parsed command line, with the readings that several commands share. Each throws InputError, naming the flag.
struct Arguments {
  std::vector<std::string> operands;
  std::map<std::string, std::vector<std::string>, std::less<>> flags;
  std::string command_line;

  [[nodiscard]] bool has(std::string_view flag) const { return flags.contains(flag); }
  [[nodiscard]] std::vector<std::string> all(std::string_view flag) const;
  /// The last value given.
  [[nodiscard]] std::optional<std::string> text(std::string_view flag) const;
  template <typename Parser>
  [[nodiscard]] std::optional<std::invoke_result_t<Parser, const std::string&>> get(std::string_view flag,
                                                                                    Parser parser) const {
    const std::optional<std::string> value = text(flag);
    if (!value) return std::nullopt;
    return flag_setting("--" + std::string(flag), *value).as(parser);
  }
  [[nodiscard]] std::optional<int> count(std::string_view flag, int least, int most) const;
  [[nodiscard]] std::vector<int> counts(std::string_view flag, int most) const;
  [[nodiscard]] std::vector<std::string> names(std::string_view flag) const;

  [[nodiscard]] Format format(bool with_imb = false) const;
  /// `--set`, and the flags that stand for platform keys.
  [[nodiscard]] std::vector<Override> overrides() const;
  /// `--platform` with those.
  [[nodiscard]] Platform platform() const;
  /// The flags that stand for keys of a scenario.
  [[nodiscard]] Setting scenario_flags() const;
  [[nodiscard]] std::optional<std::string> library() const;
  /// With `--jobs`, and with progress if standard error is a terminal.
  [[nodiscard]] Workers workers() const;
  /// What the flags say about measured runs, and how to simulate them.
  [[nodiscard]] ValidateOptions run_settings() const;
  /// Reads the files, prints the warnings, and applies `--benchmark` and `--ranks`.
  [[nodiscard]] Measurements measurements(const std::vector<std::string>& files) const;
};

}  // namespace collsim::cli
