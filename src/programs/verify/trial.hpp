#pragma once

#include <string>
#include <vector>

#include "programs/mpi/real_buffers.hpp"
#include "programs/operation.hpp"
#include "programs/verify/datatype.hpp"

namespace collsim {

/// Values as text, a list for each rank.
using RankValues = std::vector<std::vector<std::string>>;

/// One run of an algorithm on real data.
struct Trial {
  /// Its element is the size of `type`.
  Operation operation;
  Choice choice;
  const Datatype* type = nullptr;
  ReduceOp op = ReduceOp::Sum;
  /// What each rank's send buffer holds (for a bcast, its one buffer). Empty: values are made up.
  RankValues values;
};

struct TrialResult {
  /// Empty if every rank got what the serial computation gives.
  std::string mistake;
  /// For a trial with given values: what each rank ended with, and who sent what to whom.
  RankValues outputs;
  std::vector<std::string> story;
};

/// What each rank starts with. Throws InputError for a value that its type cannot hold.
[[nodiscard]] std::vector<Data> trial_inputs(const Trial& trial, const Shape& shape);
[[nodiscard]] std::vector<std::string> format_values(const Datatype& type, std::span<const std::byte> data);

/// The first place where the outputs differ from what the MPI standard says, in words; empty if there is none. That is
/// computed serially, without any algorithm's steps.
[[nodiscard]] std::string find_mistake(const Trial& trial, const Shape& shape, const std::vector<Data>& inputs,
                                       const std::vector<Data>& outputs);

}  // namespace collsim
