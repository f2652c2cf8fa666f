#pragma once

#include <optional>
#include <string>

#include "prediction/predict.hpp"

namespace collsim {

/// Whether the fabric is one whose wiring depends on its size, and was built for this job alone. Its spare ports have
/// then become cables between the job's own switches, which flatters the job.
[[nodiscard]] bool is_sized_to_job(const Machine& machine);

/// Runs the job again as part of a larger cluster, and says so if that changes its time. `what` names the job.
[[nodiscard]] std::optional<std::string> note_on_sizing(const Prediction& row, const std::string& what,
                                                        const Monitor& monitor);

}  // namespace collsim
