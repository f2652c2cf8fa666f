#pragma once

#include <filesystem>

#include "core/parallel.hpp"
#include "programs/schedule/schedule.hpp"

namespace collsim::kineto {

/// The traces at that path, each as a role that also stands for the ranks like it. docs/training.md gives the rules.
/// Throws InputError.
[[nodiscard]] Schedule schedule_of_traces(const std::filesystem::path& path, const Workers& workers);

}  // namespace collsim::kineto
