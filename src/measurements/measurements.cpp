#include "measurements/measurements.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/text.hpp"
#include "platform/placement/host_list.hpp"

namespace collsim {
namespace {

constexpr std::array<std::string_view, 7> tool_names{"imb", "osu", "nccl", "csv", "plain", "perftest", "ucx"};
constexpr std::array<std::string_view, 5> status_names{"ok", "out-of-mem", "int-overflow", "time-out", "wrong-data"};

}  // namespace

std::string_view to_string(Tool tool) { return tool_names[index(tool)]; }

std::string_view to_string(Status status) { return status_names[index(status)]; }

std::optional<Status> find_status(std::string_view word) {
  const std::string lower = lower_case(word);
  for (std::size_t status = 0; status < status_names.size(); ++status) {
    if (lower.starts_with(status_names[status])) return static_cast<Status>(status);
  }
  return std::nullopt;
}

std::optional<std::string> RunInfo::argument(std::string_view flag) const {
  const auto found = std::ranges::find(arguments, flag);
  if (arguments.end() - found < 2) return std::nullopt;
  return *(found + 1);
}

std::vector<std::string> MeasuredTable::hosts() const {
  if (run->hosts.empty()) return run->named_hosts.empty() ? clues.hosts : run->named_hosts;
  try {
    return expand_host_list(run->hosts);
  } catch (const InputError&) {
    // A file's own line can hold anything.
    return {run->hosts};
  }
}

bool MeasuredTable::is_below_mpi() const { return benchmark.starts_with("ib_") || benchmark.starts_with("ucx_"); }

bool MeasuredTable::times_round_trips() const { return benchmark == "ib_read_lat" || benchmark == "ib_atomic_lat"; }

RunInfo& MeasuredTable::own_run() {
  const std::shared_ptr<RunInfo> own = std::make_shared<RunInfo>(*run);
  run = own;
  return *own;
}

void MeasuredTable::set_benchmark(std::string_view name) {
  const std::optional<Collective> known = find_collective(name);
  benchmark = known ? traits(*known).title : name;
  const bool scatters_result = is_form_of(Collective::ReduceScatter) || is_form_of(Collective::ReduceScatterBlock);
  if (scatters_result && lower_case(name).starts_with("osu") && !run->bytes_are_vector)
    own_run().bytes_are_vector = true;
}

bool MeasuredTable::is_one_pair() const {
  const CollectiveTraits& kind = traits(collective().value_or(Collective::Barrier));
  return (kind.two_ranks || kind.paired) && ranks.value_or(2) == 2;
}

std::string MeasuredTable::title() const {
  return (benchmark.empty() ? "A table" : benchmark) +
         (ranks && !is_below_mpi() ? " at " + counted(*ranks, "rank") : "");
}

std::optional<Collective> MeasuredTable::collective() const {
  return tool == Tool::Nccl ? std::nullopt : any_collective();
}

bool MeasuredTable::is_form_of(Collective blocking) const {
  return collective() == blocking || collective() == nonblocking_form(blocking);
}

std::optional<Collective> MeasuredTable::any_collective() const {
  if (!is_below_mpi()) return find_collective(benchmark);
  return find_collective(benchmark.ends_with("_bibw") ? "osu_bibw"
                         : benchmark.ends_with("_bw") ? "osu_bw"
                                                      : "osu_latency");
}

}  // namespace collsim
