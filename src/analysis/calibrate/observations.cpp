#include "analysis/calibrate/observations.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/validate/setup.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "measurements/measurements.hpp"
#include "platform/fabric/network.hpp"

namespace collsim {
namespace {

/// Fewer cannot fix even a latency and a bandwidth for each of the two protocols.
constexpr std::size_t fewest_observations = 8;
constexpr std::size_t fewest_sizes = 3;
constexpr std::size_t most_observations = 20'000;
/// Repeats of a job on one machine differ by far less than this factor.
constexpr double contradicting_ratio = 2;
/// On any machine, a message of at least that size takes longer than one so many times smaller.
constexpr Bytes bandwidth_bound_size = 64 * KiB;
constexpr int telling_size_ratio = 256;

void require_consistent(const ComparedTable& table) {
  const auto disagrees = [](const ComparedRow& row) {
    return row.measured.times.size() > 1 &&
           std::ranges::max(row.measured.times) > contradicting_ratio * std::ranges::min(row.measured.times);
  };
  const auto first = std::ranges::find_if(table.rows, disagrees);
  if (2 * std::ranges::count_if(table.rows, disagrees) > std::ssize(table.rows)) {
    throw InputError(
        "the runs of {} ({} and others) contradict each other: at most sizes they differ more than twofold, such as {} "
        "and {} at {}. If they ran on different nodes or with different ranks per node, say so with --ppn-of and "
        "--hosts-of; otherwise leave the odd one out",
        table.table.title(), table.table.file, format_time(std::ranges::min(first->measured.times)),
        format_time(std::ranges::max(first->measured.times)), format_size(first->bytes()));
  }
  const auto timed = [](const ComparedRow& row) { return row.measured_time() && row.bytes() > no_bytes; };
  std::vector<ComparedRow> rows = filtered(table.rows, timed);
  if (rows.size() > 1 && rows.back().bytes() >= telling_size_ratio * rows.front().bytes() &&
      rows.back().bytes() >= bandwidth_bound_size && rows.back().measured_time() <= rows.front().measured_time()) {
    throw InputError(
        "{}: in {}, {} takes no longer than {}, which is not physically plausible. Check the file's columns and units",
        table.table.file, table.table.title(), format_size(rows.back().bytes()), format_size(rows.front().bytes()));
  }
}

bool spans_switches(const Machine& machine, bool hosts_are_known) {
  const Fabric& fabric = machine.network().fabric;
  std::map<DeviceId, int> adapters_on;
  for (int adapter = 0; adapter < fabric.adapter_count(); ++adapter)
    ++adapters_on[fabric.switch_of(AdapterId{adapter})];
  std::set<DeviceId> switches;
  for (const Rank leader : machine.placement().leaders()) switches.insert(fabric.switch_of(machine.adapter_of(leader)));
  int room = 0;
  for (const auto& [leaf, adapters] : adapters_on) room = std::max(room, adapters);
  if (machine.platform().fabric.topology == Topology::RailOptimized)
    room *= machine.platform().fabric.adapters_per_node;
  return switches.size() > 1 &&
         (hosts_are_known || machine.placement().node_count() * machine.platform().fabric.adapters_per_node > room);
}

Experiment experiment_of(const ComparedTable& compared, const ValidateOptions& options, bool is_on_its_hosts) {
  const MeasuredTable& table = compared.table;
  const Job& job = compared.rows.front().prediction.job;
  Experiment experiment{.file = table.file,
                        .title = table.title(),
                        .collective = compared.setup.collective,
                        .layout = job.machine->layout(),
                        .nodes = job.machine->placement().node_count(),
                        .hosts = is_on_its_hosts ? table.run->hosts : "",
                        .method = compared.setup.method,
                        .bytes_are_vector = job.loop().operation.bytes_are_vector,
                        .iterations = job.loop().iterations,
                        .gpus_per_thread = job.loop().gpus_per_thread};
  if (!same_name(options.algorithm.value_or(table.algorithm.empty() ? "auto" : table.algorithm), "auto") ||
      traits(experiment.collective).pattern)
    experiment.forced = job.loop().choice;
  experiment.has_means = compared.has_only_means();
  experiment.spans_switches = spans_switches(*job.machine, !job.machine->platform().placement.hosts.empty());
  return experiment;
}

void require_enough(const std::vector<Observation>& observations) {
  std::set<Bytes> sizes;
  for (const Observation& observation : observations) sizes.insert(observation.bytes);
  if (observations.size() < fewest_observations || sizes.size() < fewest_sizes) {
    throw InputError(
        "too little data to calibrate: {} with a time, at {}, where at least {} at {} sizes are needed. 'collsim "
        "calibrate --plan' writes a job that measures enough",
        counted(std::ssize(observations), "row"), counted(std::ssize(sizes), "size"), fewest_observations,
        fewest_sizes);
  }
  if (observations.size() > most_observations)
    throw InputError("there are more than the limit of {} distinct rows; pick tables with --benchmark and --ranks",
                     most_observations);
}

}  // namespace

Evidence gather_evidence(std::vector<MeasuredTable> tables, ValidateOptions options) {
  for (MeasuredTable& table : tables) {
    // A calibration's runs differ in their layout, so `--ppn` is only for those that do not state theirs.
    if (options.ranks_per_node && table.run->ranks_per_node) table.own_run().is_placed_by_user = true;
    // The user may have given its ranks since it was read.
    derive_times(table);
    const std::optional<Collective> collective = table.collective();
    if (!table.ranks && collective && !traits(*collective).paired)
      throw InputError("{}:{}: the file does not say how many ranks ran it; give --ranks-of {}=N", table.file,
                       table.line, table.file);
  }
  const bool on_gpus = is_for_gpus(tables, options);
  Validation validation = line_up(tables, on_gpus);
  Evidence evidence{.library = options.library, .skipped = validation.skipped};
  evidence.assumptions = validation.assumptions;
  for (const ComparedTable& table : validation.tables) {
    const auto wrong =
        std::ranges::find_if(table.rows, [](const ComparedRow& row) { return row.measured.sample.has_defects; });
    if (wrong != table.rows.end())
      evidence.skipped.push_back(fmt::format(
          "The rows of {} in which the benchmark's own check found wrong data were left out, the first at {}",
          table.table.benchmark, format_size(wrong->bytes())));
  }
  evidence.platform = platform_for(tables, options, evidence.assumptions);
  // The library is inferred later, so none has to be guessed here.
  if (!on_gpus) options.library = options.library.value_or(std::string(default_library));
  JobFactory factory(evidence.platform);
  set_up(validation.tables, factory, options, evidence.assumptions);

  std::set<std::optional<std::string>> libraries;
  for (int number = 0; ComparedTable& table : validation.tables) {
    require_consistent(table);
    const Experiment experiment = experiment_of(table, options, place_on_hosts(table, evidence.assumptions));
    libraries.insert(recorded_library(table.table, evidence.platform.installation));

    for (const ComparedRow& row : table.rows) {
      // Libraries take short cuts at 0 bytes.
      const Bytes size = row.prediction.job.loop().operation.bytes;
      const bool is_empty = size == no_bytes && experiment.collective != Collective::Barrier;
      const Seconds time = row.measured_time().value_or(Seconds(0));
      if (time > Seconds(0) && !is_empty && experiment.layout.ranks > 1)
        evidence.observations.push_back({.experiment = experiment, .table = number, .bytes = size, .time = time});
    }
    ++number;
  }
  if (!evidence.library && libraries.size() == 1) evidence.library = *libraries.begin();
  if (!evidence.library && on_gpus)
    throw InputError("the logs are from different releases of NCCL; calibrate on one, or give --library");
  require_enough(evidence.observations);
  return evidence;
}

}  // namespace collsim
