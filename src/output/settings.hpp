#pragma once

#include <string>

#include "collsim/results.hpp"
#include "output/sheet.hpp"

// All that is needed to repeat a result. docs/commands.md lists the fields.
namespace collsim {

struct Provenance {
  /// Those of a sweep may be several.
  std::vector<const Platform*> platforms;
  const Library* library = nullptr;
  const Setting* scenario = nullptr;
};

// Each refers to its result.
[[nodiscard]] Provenance provenance_of(const RunResult& result);
[[nodiscard]] Provenance provenance_of(const ValidateResult& result);
[[nodiscard]] Provenance provenance_of(const LocateResult& result);
[[nodiscard]] Provenance provenance_of(const CalibrateResult& result);
[[nodiscard]] Provenance provenance_of(const TopologyResult& result);
[[nodiscard]] Provenance provenance_of(const SweepResult& result);
[[nodiscard]] Provenance provenance_of(const TuneResult& result);
[[nodiscard]] Provenance provenance_of(const ExecResult& result);
/// The other results follow from their command and its files alone.
template <typename Result>
[[nodiscard]] Provenance provenance_of(const Result& /*result*/) {
  return {};
}

[[nodiscard]] Json settings_of(const Provenance& provenance, const std::string& command);

}  // namespace collsim
