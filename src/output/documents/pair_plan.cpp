#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "output/documents/documents.hpp"
#include "output/documents/locate.hpp"
#include "output/documents/slurm.hpp"

namespace collsim {
namespace {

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
