#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "collsim/context.hpp"
#include "collsim/requests.hpp"
#include "commands/console.hpp"
#include "core/setting.hpp"
#include "output/formats.hpp"

namespace collsim::commands {

/// A parsed command line, with the readings that several commands share. Each throws InputError, naming the flag.
struct Arguments {
  Console* console = nullptr;
  std::string command;
  std::vector<std::string> operands;
  std::map<std::string, std::vector<std::string>, std::less<>> flags;
  std::string command_line;
  /// The same without the flags that only say where and how the result is written, or how many cores work on it.
  std::string repeating_command;

  /// The first, if there is one.
  [[nodiscard]] std::optional<std::string> operand() const;
  [[nodiscard]] bool has(std::string_view flag) const { return flags.contains(flag); }
  /// Of a switch.
  [[nodiscard]] bool is_on(std::string_view flag) const;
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
  /// The request checks its range.
  [[nodiscard]] std::optional<int> integer(std::string_view flag) const;
  // Lists: separated by commas, or in YAML's brackets.
  [[nodiscard]] std::vector<std::string> names(std::string_view flag) const;
  [[nodiscard]] std::vector<int> counts(std::string_view flag, int most) const;
  [[nodiscard]] std::vector<Bytes> sizes(std::string_view flag) const;

  void show(const Note& note) const { console->show(note); }
  void show(const std::vector<Note>& notes) const;
  [[nodiscard]] const Format& format() const;
  /// It shows notes and progress on the console. `output_flags` name the files that the command will write.
  [[nodiscard]] RequestContext context(const std::vector<std::string>& output_flags = {"output", "report"}) const;
  [[nodiscard]] PlatformRequest platform() const;
  [[nodiscard]] SimulationRequest simulation() const;
  [[nodiscard]] ScenarioRequest scenario() const;
  [[nodiscard]] ReadRequest measurements() const;
  [[nodiscard]] MeasuredRunsRequest measured_runs() const;
};

}  // namespace collsim::commands
