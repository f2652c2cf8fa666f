#pragma once

#include <limits>
#include <string>
#include <string_view>
#include <vector>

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

inline constexpr std::string_view pair_test = "srun --nodes=2 --ntasks-per-node=1 IMB-MPI1 PingPong";
inline constexpr std::string_view tcp_check = "ibstat; ucx_info -d | grep Transport";
inline constexpr std::string_view tcp_advice =
    "Check that the ports are active, and force the transport: --mca pml ucx -x UCX_TLS=rc,sm,self in Open MPI, "
    "FI_PROVIDER=mlx in Intel MPI.";

/// A fault that can be simulated.
struct CandidateFault {
  /// Of the finding, if nothing else fits.
  std::string_view kind;
  std::string name;
  std::string advice;
  std::string command;
  /// In its usual degrees.
  std::vector<Damage> degrees;
};

/// Those that the job's machine can have.
[[nodiscard]] std::vector<CandidateFault> candidate_faults(const Machine& machine);

/// A sentence that names what fits.
[[nodiscard]] std::string describe_candidates(const std::vector<std::string>& names);

}  // namespace collsim
