#pragma once

#include <limits>

#include "analysis/findings/examination.hpp"

namespace collsim {

inline constexpr double no_fit = std::numeric_limits<double>::infinity();

/// Simulates a few rows of some tables again with something changed: a fault, another library, other hardware.
class FaultTrial {
 public:
  using Change = std::function<Job(const Job&)>;
  enum class Rows : bool { Spread, Largest };

  FaultTrial(const std::vector<const ComparedTable*>& tables, SimulationOptions options, Rows which = Rows::Spread);

  /// For each table, the mean size of the logarithm of measured over simulated. It is `no_fit` if the change cannot be
  /// made, or none of the table's rows is quick to simulate.
  [[nodiscard]] std::vector<double> misfits(const Change& change = std::identity()) const;

  /// The largest size among the rows that are tried.
  [[nodiscard]] Bytes largest_size() const;

 private:
  SimulationOptions options_;
  std::vector<std::vector<const ComparedRow*>> samples_;
};

[[nodiscard]] FaultTrial::Change with_damage(const Damage& damage);

}  // namespace collsim
