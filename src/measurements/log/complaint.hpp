#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

namespace collsim {

/// How much a line of a log says about the cause. Of several lines, the first of the lowest value is kept, but
/// none after a stop.
enum class Gravity : std::uint8_t {
  Error,
  /// An error where the run printed no row, and otherwise a hint.
  Obstacle,
  /// The scheduler or a person ended the run.
  Stop,
  /// Harmless above a fast table, and the likely cause of a slow one.
  Hint,
  /// What is printed once a run has died, also by hosts that only lost their peer.
  Aftermath,
  /// The same in words that a person might write too. They count only below the last row.
  Rumour
};

/// A kind of error or warning that libraries, launchers and schedulers print.
struct KnownComplaint {
  /// In lower case, with `|` between them.
  std::string_view signs;
  Gravity gravity;
  /// Of its finding.
  std::string_view kind;
  /// A clause.
  std::string_view meaning;
  std::string_view advice;
  std::string_view command;
};

/// Null if the line is none.
[[nodiscard]] const KnownComplaint* recognise_complaint(std::string_view line);
/// What stands for a complaint where a run printed nothing at all, or nothing after its header.
[[nodiscard]] const KnownComplaint& silence();

struct Complaint {
  const KnownComplaint* known = &silence();
  std::int64_t line = 0;
  std::string text;
  /// Empty where the log does not say.
  std::string host;
  std::string adapter;
  /// Those that complained of the same after it.
  std::set<std::string> further_hosts;
  /// The run died, or was stopped.
  bool ended_run = false;
};

}  // namespace collsim
