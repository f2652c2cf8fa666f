#include "output/documents/titles.hpp"

#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim {

std::string layout_title(const Layout& layout) {
  return fmt::format("{}, {} per node", counted(layout.ranks, "rank"), layout.ranks_per_node);
}

std::string machine_title(const Machine& machine) {
  const bool is_scattered = machine.platform().placement.is_scattered();
  return fmt::format(
      "{}: {}{}", machine.platform().name, machine.summary(),
      is_scattered ? fmt::format("; the job is on {}, scattered", counted(machine.placement().node_count(), "node"))
                   : "");
}

std::string call_title(const Job& job) {
  return fmt::format("{}{} on {}", traits(job.loop().operation.collective).title,
                     blocking_form(job.loop().operation.collective) == Collective::Barrier
                         ? ""
                         : " of " + format_size(job.loop().operation.bytes),
                     counted(job.machine->placement().ranks(), "rank"));
}

std::string default_settings(const Algorithm& algorithm) {
  return join(list_parameters({.algorithm = &algorithm, .tuning = algorithm.defaults}), ":");
}

}  // namespace collsim
