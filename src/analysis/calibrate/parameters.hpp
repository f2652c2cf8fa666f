#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/calibrate/observations.hpp"
#include "platform/keys.hpp"

namespace collsim {

/// A platform value that calibration may change.
struct Parameter {
  using Unit = KeyUnit;
  using Reach = Fitting::Affects;

  std::string_view key;
  Unit unit;
  Reach reach;
  /// The starting platform's, in seconds, bytes or bytes a second; a usual one where that has none.
  double start;
  /// By which factor a real machine may well differ from that.
  double prior_spread;
  /// 1 if more of it takes longer, otherwise -1.
  double direction;

  [[nodiscard]] bool affects(const Experiment& experiment) const;
  /// The bounds of the logarithm of value over start.
  [[nodiscard]] double least_change() const;
  [[nodiscard]] double most_change() const;
  [[nodiscard]] std::string text(double change) const;
};

[[nodiscard]] std::vector<Parameter> parameters_of(const Platform& platform);

}  // namespace collsim
