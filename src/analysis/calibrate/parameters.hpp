#pragma once

#include <string>
#include <vector>

#include "analysis/calibrate/observations.hpp"
#include "platform/keys/keys.hpp"

namespace collsim {

/// A platform key that calibration may change. A `change` is the logarithm of its value over the start.
class Parameter {
 public:
  /// The key must have a `fitting`.
  Parameter(const PlatformKey& key, const Platform& platform);

  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] const Fitting& fitting() const { return fitting_; }
  [[nodiscard]] bool is_share() const { return unit_ == KeyUnit::Share; }
  [[nodiscard]] bool affects(const Experiment& experiment) const;
  /// The standard deviation of the change before any data.
  [[nodiscard]] double prior_deviation() const;
  [[nodiscard]] double least_change() const;
  [[nodiscard]] double most_change() const;
  /// The value as a platform file has it.
  [[nodiscard]] std::string text(double change) const;

 private:
  std::string key_;
  KeyUnit unit_;
  Fitting fitting_;
  /// In seconds, bytes or bytes per second, or as a share.
  double start_;
};

/// All that the table of keys allows to be fitted, starting from the platform's values.
[[nodiscard]] std::vector<Parameter> parameters_of(const Platform& platform, const Machine& machine);

}  // namespace collsim
