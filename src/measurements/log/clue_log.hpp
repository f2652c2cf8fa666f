#pragma once

#include <map>

#include "measurements/measurements.hpp"

namespace collsim {

/// What the lines between a file's tables say about the network. A clue holds until a later one replaces it.
class ClueLog {
 public:
  enum class Place : std::uint8_t { Command, Caption, Output };

  void read(std::string_view line, std::int64_t number, Place place);
  /// What was said of one run only does not hold for the next.
  void mark_row() { follows_row_ = true; }
  [[nodiscard]] Clues at(std::int64_t line) const;

 private:
  void read_network(std::string_view line);

  Clues now_;
  std::map<std::int64_t, Clues> since_{{0, {}}};
  std::vector<std::string> exported_adapters_;
  bool follows_row_ = false;
};

}  // namespace collsim
