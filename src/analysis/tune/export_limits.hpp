#pragma once

#include "analysis/tune/tune.hpp"

// What a real library's settings cannot do, and what its user must know.
namespace collsim {

/// Throws InputError if the default that an export would keep is not the one that `library` simulates.
void require_exportable(const Library& library, Target target);

/// Makes the table say what the exported settings will run, and adds a note for each of their limits.
void apply_export_limits(TunedLibrary& tuned, const SimulationOptions& options);

}  // namespace collsim
