#include "analysis/sweep/shard.hpp"

#include <array>

#include "core/quantity.hpp"
#include "core/setting.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

constexpr int most_shards = 1 << 24;

std::optional<std::size_t> number_in(const Environment& environment, const std::string& name, int least) {
  const std::optional<std::string> text = environment(name);
  if (!text) return std::nullopt;
  return flag_setting(name, *text).as_count(least, most_shards);
}

/// A batch script has SLURM_PROCID and SLURM_NTASKS too, but is one process; only srun sets the step's count.
Shard task_of(const Environment& environment) {
  const std::array<std::array<std::string, 2>, 3> launchers{{{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                                             {"PMI_RANK", "PMI_SIZE"},
                                                             {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}};
  for (const auto& [number_name, count_name] : launchers) {
    const std::optional<std::size_t> count = number_in(environment, count_name, 1);
    const std::optional<std::size_t> number = number_in(environment, number_name, 0);
    if (!count || !number) continue;
    // `srun --pty` gives its terminal to task 0, and sets every variable but Open MPI's. If other tasks do run the
    // sweep, they still take their shares.
    const bool is_pty_task = *number == 0 && !number_name.starts_with("OMPI") && environment("SLURM_PTY_PORT");
    return is_pty_task ? Shard() : Shard{*number % *count, *count};
  }
  return {};
}

Shard array_element_of(const Environment& environment) {
  const std::optional<std::size_t> id = number_in(environment, "SLURM_ARRAY_TASK_ID", 0);
  if (!id) return {};
  const std::size_t count = number_in(environment, "SLURM_ARRAY_TASK_COUNT", 1).value_or(0);
  const std::size_t first = number_in(environment, "SLURM_ARRAY_TASK_MIN", 0).value_or(0);
  const std::size_t step = number_in(environment, "SLURM_ARRAY_TASK_STEP", 1).value_or(1);
  if (count == 0 || *id < first || number_in(environment, "SLURM_ARRAY_TASK_MAX", 0) != first + (count - 1) * step) {
    throw InputError(
        "the job array's indices are not evenly spaced, so this task cannot determine its share; give --shard I/N");
  }
  return {(*id - first) / step, count};
}

}  // namespace

Shard parse_shard(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '/');
  if (parts.size() != 2) throw InputError("{} is not I/N, such as 2/4", quote(text));
  const int count = parse_count(parts[1], 1, most_shards);
  return {static_cast<std::size_t>(parse_count(parts[0], 0, count) % count), static_cast<std::size_t>(count)};
}

Shard shard_of_launcher(const Environment& environment) {
  const Shard element = array_element_of(environment);
  const Shard task = task_of(environment);
  return {element.number + element.count * task.number, element.count * task.count};
}

}  // namespace collsim
