#include "output/export/export.hpp"

#include "core/text.hpp"

namespace collsim {

std::string command_to_apply(const TunedLibrary& tuned, const std::string& file) {
  const std::string path = shell_word(printable(file));
  if (tuned.target == Target::Intel) return fmt::format(". {} && mpirun ./program", path);
  if (tuned.target == Target::OpenMpi) {
    return fmt::format(
        "mpirun --mca coll_tuned_use_dynamic_rules 1 --mca coll_tuned_dynamic_rules_filename {} ./program", path);
  }
  std::string command = "MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE=" + path;
  // The ch4 device chooses for itself before it looks at the file, unless it is told not to.
  for (const auto& [collective, bands] : tuned.rules)
    command += fmt::format(" MPIR_CVAR_{}_DEVICE_COLLECTIVE=0", upper_case(traits(collective).name));
  return command + " mpiexec ./program";
}

void write_export(std::ostream& out, const TunedLibrary& tuned, const std::string& file) {
  const Machine& machine = *tuned.points.front().job.machine;
  const std::vector<std::string> remarks{
      fmt::format("For {}, from collsim {}: simulated on {}, {} a node.", title_of(tuned.target), COLLSIM_VERSION,
                  printable(machine.platform().name), counted(machine.layout().ranks_a_node, "rank")),
      "Apply with: " + command_to_apply(tuned, file)};
  switch (tuned.target) {
    case Target::OpenMpi: write_openmpi_rules(out, tuned.rules, remarks); break;
    case Target::Mpich: write_mpich_selection(out, tuned.rules); break;
    case Target::Intel: write_intel_settings(out, tuned.rules, remarks); break;
  }
}

}  // namespace collsim
