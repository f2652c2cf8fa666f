#pragma once

#include <ostream>
#include <string>

#include "analysis/tune/tune.hpp"
#include "collectives/openmpi_rules.hpp"

// A tuning as the settings of a real library.
namespace collsim {

/// `remarks` become comments at the top, one for each line.
void write_openmpi_rules(std::ostream& out, const RuleTable& table, const std::vector<std::string>& remarks,
                         LibraryVersion version = openmpi::usual_version);
/// A shell script that sets the variables for a job of COLLSIM_RANKS ranks.
void write_intel_settings(std::ostream& out, const TunedLibrary& tuned, const std::vector<std::string>& remarks);
/// A whole selection tree, since MPICH has no way to amend its own.
void write_mpich_selection(std::ostream& out, const RuleTable& table, MpichReleases releases);

/// The CSV of NCCL's example tuner plugin.
void write_nccl_tuner_table(std::ostream& out, const TunedLibrary& tuned, const std::vector<std::string>& remarks);

/// Whether a row of that needs NCCL_COLLNET_ENABLE.
[[nodiscard]] bool needs_collnet(const TunedLibrary& tuned);

/// The shell command that runs `./program` with the settings in that file.
[[nodiscard]] std::string command_to_apply(const TunedLibrary& tuned, const std::string& file);
/// The target's file, with that command in a comment where it can have one.
void write_export(std::ostream& out, const TunedLibrary& tuned, const std::string& file);

}  // namespace collsim
