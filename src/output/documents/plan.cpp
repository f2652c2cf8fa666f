// The Slurm scripts of `calibrate --plan` and `locate --plan`.

#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "output/documents/documents.hpp"
#include "output/documents/pieces.hpp"
#include "output/nccl_tests/study.hpp"
#include "output/text_table.hpp"

namespace collsim {
namespace {

/// The lines of a job script that set SRUN_MPI. `mpi` must be a plain word, or empty.
std::string choose_srun_plugin(const std::string& mpi) {
  return fmt::format(
      "# If each rank starts as a job of its own, give one of the plugins that 'srun --mpi=list' names, such as pmix.\n"
      "SRUN_MPI=${{SRUN_MPI:-{}}}",
      mpi);
}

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
  return join(texts_of(run.benchmarks, [](Collective collective) { return traits(collective).title; }), " ");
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

constexpr std::string_view pair_script_head = R"sh(#!/bin/bash
#SBATCH --job-name=collsim-locate
#SBATCH --nodes={}
#SBATCH --exclusive
#SBATCH --time={}
#SBATCH --output=pairs-%j.txt
{}
# {} of IMB's PingPong between pairs of nodes. Give its output to 'collsim locate', with this plan's platform.
# Add your account and partition above, and load your MPI here. Other jobs' traffic disturbs the results.
IMB=${{IMB:-IMB-MPI1}}
{}
export UCX_MAX_RNDV_RAILS=1

{}
hostfile=$(mktemp)
trap 'rm -f "$hostfile"' EXIT

# round A,B...: the pairs run at the same time. A and B are places in the list of nodes.
round() {{
  local pair pairs=()
  for pair; do pairs+=("${{nodes[${{pair%,*}}]}},${{nodes[${{pair#*,}}]}}"); done
  echo "# collsim pairs: ${{pairs[*]}}"
  printf '%s\n' "${{pairs[@]}}" | tr , '\n' >"$hostfile"
  env -u SLURM_NNODES -u SLURM_JOB_NUM_NODES SLURM_HOSTFILE="$hostfile" \
    srun --ntasks=$((2 * $#)) --distribution=arbitrary --time=2 --kill-on-bad-exit \
    --cpu-bind=cores ${{SRUN_MPI:+"--mpi=$SRUN_MPI"}} \
    "$IMB" -multi 1 -msglog 22:22 -iter 1000,400 PingPong
}}
)sh";

constexpr std::string_view nodes_of_the_job = R"sh(mapfile -t nodes < <(scontrol show hostnames "$SLURM_JOB_NODELIST")
echo "# collsim order: ${nodes[*]}")sh";

std::string pair_script(const PairPlan& plan, const std::string& mpi) {
  // A round takes seconds, most of them to start its ranks.
  const std::size_t minutes = 5 + plan.rounds.size() / 2;
  // A plan's names hold nothing that a shell would read.
  std::string script =
      fmt::format(pair_script_head, plan.hosts.size(), minutes,
                  plan.is_by_position ? "" : "#SBATCH --nodelist=" + join(plan.hosts, ",") + "\n",
                  counted(std::ssize(plan.rounds), "round"), choose_srun_plugin(mpi),
                  plan.is_by_position ? std::string(nodes_of_the_job) : "nodes=(" + join(plan.hosts, " ") + ")");
  for (const std::vector<HostPair>& round : plan.rounds) {
    script += "\nround";
    for (const auto& [source, target] : round) script += fmt::format(" {},{}", source, target);
  }
  return script;
}

Sheet pair_sheet(const PairPlan& plan) {
  return {.columns = {"round", "src", "dst"}, .rows = [&plan](const Sheet::Sink& sink) {
            for (int round = 0; round < std::ssize(plan.rounds); ++round) {
              for (const auto& [source, target] : plan.rounds[round])
                sink({cell(round + 1), cell(plan.hosts[source]), cell(plan.hosts[target])});
            }
          }};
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

Document document_of(const PairPlanResult& result) {
  const PairPlan& plan = result.plan;
  return {.prose = [&](Prose& out) { out.verbatim(pair_script(plan, result.mpi)); },
          .sheet = pair_sheet(plan),
          .fields =
              [&] {
                Json fields{{"version", COLLSIM_VERSION}, {"rounds", plan.rounds.size()}, {"notes", plan.notes}};
                fields.update(coverage_json(plan.coverage));
                return fields;
              }};
}

}  // namespace collsim
