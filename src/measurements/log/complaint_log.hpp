#pragma once

#include <set>
#include <span>
#include <vector>

#include "measurements/measurements.hpp"

namespace collsim {

/// The errors and warnings of one file, and which run each belongs to.
class ComplaintLog {
 public:
  /// True if the line is one.
  bool read(std::string_view line, std::int64_t number);
  /// A command, or the first line of a run: what came before is not about what follows.
  void mark_command(std::int64_t number) { commands_.insert(number); }
  void mark_start(std::int64_t number) { starts_.insert(number); }

  /// Gives each of the file's tables its most telling complaint, and adds a run without rows for those that have no
  /// table. `without_rows` has the headers that no row followed.
  void assign(const std::string& file, std::span<MeasuredTable> tables, std::vector<MeasuredTable>& without_rows) const;

 private:
  /// Null if it is about a run that printed no header.
  [[nodiscard]] MeasuredTable* run_of(const Complaint& complaint, MeasuredTable* above, MeasuredTable* below) const;

  std::vector<Complaint> found_;
  std::set<std::int64_t> commands_;
  std::set<std::int64_t> starts_;
  int calls_for_two_ = 0;
};

}  // namespace collsim
