#include "output/mpi_settings/export.hpp"

#include <set>

#include "core/text.hpp"

namespace collsim {
namespace {

std::string mpich_command(const TunedLibrary& tuned, const std::string& path) {
  // The ch4 device divides a call by node before it looks at the file, unless it is told not to.
  std::set<Collective> from_file;
  for (const auto& [collective, bands] : tuned.rules) from_file.insert(collective);
  if (mpich_releases(tuned.library()) == MpichReleases::From40) from_file.insert(Collective::Barrier);
  std::string command = "MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE=" + path;
  for (const Collective collective : from_file)
    command += fmt::format(" MPIR_CVAR_{}_DEVICE_COLLECTIVE=0", upper_case(traits(collective).name));
  return command + " mpiexec ./program";
}

}  // namespace

std::string command_to_apply(const TunedLibrary& tuned, const std::string& file) {
  const std::string path = shell_word(printable(file));
  if (tuned.target == Target::Mpich) return mpich_command(tuned, path);
  if (tuned.target == Target::Nccl) {
    return fmt::format("{}NCCL_TUNER_PLUGIN=libnccl-tuner-example.so NCCL_TUNER_CONFIG_FILE={} srun ./program",
                       needs_collnet(tuned) ? "NCCL_COLLNET_ENABLE=1 " : "", path);
  }
  if (tuned.target == Target::Intel) {
    return fmt::format("COLLSIM_RANKS={} && . {} && mpirun -n $COLLSIM_RANKS ./program",
                       tuned.points.front().job.machine->layout().ranks, path);
  }
  // On several nodes, Open MPI 5's HAN takes the call, and the rules would see only its parts.
  return fmt::format(
      "mpirun --mca coll ^han --mca coll_tuned_use_dynamic_rules 1 --mca coll_tuned_dynamic_rules_filename {} "
      "./program",
      path);
}

void write_export(std::ostream& out, const TunedLibrary& tuned, const std::string& file) {
  const Machine& machine = *tuned.points.front().job.machine;
  const std::vector<std::string> remarks{
      fmt::format("For {}, from collsim {}: simulated on {}, {} per node.", title_of(tuned.target), COLLSIM_VERSION,
                  printable(machine.platform().name), counted(machine.layout().ranks_per_node, "rank")),
      "Apply with: " + command_to_apply(tuned, file)};
  switch (tuned.target) {
    case Target::OpenMpi:
      write_openmpi_rules(out, tuned.rules, remarks,
                          version_of(Target::OpenMpi, tuned.library()).value_or(openmpi::usual_version));
      break;
    case Target::Mpich: write_mpich_selection(out, tuned.rules, mpich_releases(tuned.library())); break;
    case Target::Intel: write_intel_settings(out, tuned, remarks); break;
    case Target::Nccl: write_nccl_tuner_table(out, tuned, remarks); break;
  }
}

}  // namespace collsim
