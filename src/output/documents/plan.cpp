#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "output/documents/documents.hpp"
#include "output/documents/slurm.hpp"
#include "output/nccl_tests/study.hpp"

namespace collsim {
namespace {

constexpr std::string_view script_head = R"sh(#!/bin/bash
#SBATCH --job-name=collsim-calibration
#SBATCH --nodes={0}
#SBATCH --ntasks-per-node={1}
#SBATCH --exclusive
#SBATCH --time=00:20:00
#SBATCH --output=calibration-%j.txt

# A few minutes of the Intel MPI Benchmarks, for: collsim calibrate calibration-JOB.txt --platform START -o OUT
# Add your account and partition above, and load your MPI here. To show congestion between switches, name nodes of at
# least two leaves with --nodelist.
IMB=${{IMB:-IMB-MPI1}}
{2}

mapfile -t nodes < <(scontrol show hostnames "$SLURM_JOB_NODELIST")

# measure RANKS_PER_NODE LARGEST_SIZE_LOG2 "BENCHMARKS" HOST...
measure() {{
  local ppn=$1 largest=$2 benchmarks=$3
  shift 3
  local hosts ranks=$(($# * ppn))
  hosts=$(IFS=,; echo "$*")
  echo "# collsim job: $ppn a node on $hosts"
  srun --nodes=$# --nodelist="$hosts" --ntasks=$ranks --ntasks-per-node="$ppn" --distribution=block:block \
    --cpu-bind=cores ${{SRUN_MPI:+"--mpi=$SRUN_MPI"}} \
    "$IMB" -npmin $ranks -msglog "0:$largest" -time 1 $benchmarks
}})sh";

constexpr std::string_view gpu_script_head = R"sh(#!/bin/bash
#SBATCH --job-name=collsim-calibration
#SBATCH --nodes={0}
#SBATCH --ntasks-per-node={1}
#SBATCH --gpus-per-node={1}
#SBATCH --cpus-per-task=4
#SBATCH --exclusive
#SBATCH --time=00:20:00
#SBATCH --output=calibration-%j.txt

# A few minutes of nccl-tests, built with MPI=1, for: collsim calibrate calibration-JOB.txt --platform START -o OUT
# Add your account and partition above, load CUDA, NCCL and MPI here, and put the tests on the PATH.
# Each task has several cores, since NCCL drives the network from threads of its own.
export NCCL_DEBUG=VERSION
{3}

# measure NODES PROGRAM...
measure() {{
  local nodes=$1 program
  shift
  for program in "$@"; do
    echo "# Collective test starting: $program"
    srun --nodes="$nodes" --ntasks=$((nodes * {1})) --ntasks-per-node={1} --distribution=block:block \
      --cpus-per-task=4 --cpu-bind=cores ${{SRUN_MPI:+"--mpi=$SRUN_MPI"}} "$program" -b 8 -e {2} -f 2 -g 1
  done
}}
)sh";

std::string gpu_script(const std::vector<PlannedRun>& runs, const std::string& mpi) {
  std::string script = fmt::format(gpu_script_head, runs.back().nodes, runs.back().ranks_per_node,
                                   std::int64_t{1} << runs.back().largest_size_log, choose_srun_plugin(mpi));
  for (const PlannedRun& run : runs) {
    script += fmt::format("\nmeasure {}", run.nodes);
    for (const Collective collective : run.benchmarks) script += " " + nccl_tests_program(collective);
  }
  return script;
}

std::string titles_of(const PlannedRun& run) {
  std::vector<std::string> titles;
  titles.reserve(run.benchmarks.size());
  for (const Collective collective : run.benchmarks) titles.emplace_back(traits(collective).title);
  return join(titles, " ");
}

Sheet plan_sheet(const std::vector<PlannedRun>& runs) {
  return {.columns = {"nodes", "both_ends", "ppn", "benchmarks", "largest_bytes"},
          .rows = [&runs](const Sheet::Sink& sink) {
            for (const PlannedRun& run : runs)
              sink({cell(run.nodes), run.takes_both_ends, cell(run.ranks_per_node), cell(titles_of(run)),
                    cell(std::int64_t{1} << run.largest_size_log)});
          }};
}

std::string slurm_script(const std::vector<PlannedRun>& runs, const std::string& mpi) {
  std::string script =
      fmt::format(script_head, std::ranges::max(runs, {}, &PlannedRun::nodes).nodes,
                  std::ranges::max(runs, {}, &PlannedRun::ranks_per_node).ranks_per_node, choose_srun_plugin(mpi));
  std::string purpose;
  for (const PlannedRun& run : runs) {
    if (std::exchange(purpose, run.purpose) != run.purpose) script += "\n\n# " + run.purpose;
    script += fmt::format(
        "\nmeasure {} {} \"{}\" {}", run.ranks_per_node, run.largest_size_log, titles_of(run),
        run.takes_both_ends ? R"("${nodes[0]}" "${nodes[-1]}")" : fmt::format(R"("${{nodes[@]:0:{}}}")", run.nodes));
  }
  return script;
}

}  // namespace

Document document_of(const PlanResult& result) {
  return {.prose =
              [&](Prose& out) {
                out.verbatim(result.is_on_gpus ? gpu_script(result.runs, result.mpi)
                                               : slurm_script(result.runs, result.mpi));
              },
          .sheet = plan_sheet(result.runs),
          .fields = [] { return Json{{"version", COLLSIM_VERSION}}; }};
}

}  // namespace collsim
