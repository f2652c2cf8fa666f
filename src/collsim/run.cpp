#include "collsim/collsim.hpp"
#include "collsim/inputs.hpp"
#include "core/quantity.hpp"

namespace collsim {
namespace {

constexpr double most_traffic_pairs = 1e8;
constexpr int usual_ranks_traced = 32;
constexpr std::size_t most_rows_explained = 100;
constexpr Seconds longest_unasked_explanation{10};

void require_suitable_outputs(const RunRequest& request, const Scenario& scenario) {
  if (request.trace_ranks && !request.trace) throw InputError("--trace-ranks needs --trace");

  if (scenario.workload && request.trace)
    throw InputError("--trace describes one collective; run that step of the workload alone");
  if (scenario.workload && !scenario.recording && request.traffic)
    throw InputError("--traffic describes one collective, or a recording of MPI; run that step of the workload alone");
  if (scenario.workload && request.imb)
    throw InputError("--format: IMB has no table for a workload; use table, csv or json");
  if (request.nccl_tests && (scenario.workload || scenario.method != Method::NcclTests || scenario.counts))
    throw InputError(
        "--format nccl-tests is for single collectives with equal blocks, under --method nccl-tests, as on --platform "
        "dgx-a100");
  if (request.imb && scenario.use().is_on_gpus) throw InputError("--format: IMB has no table for NCCL; use nccl-tests");
  if (scenario.engine == Engine::Hockney && (request.explain || request.trace))
    throw InputError("--{} needs a simulation, and the hockney engine is a formula; use --engine flow",
                     request.explain ? "explain" : "trace");
}

const Job& only_job(const Study& study, std::string_view flag) {
  if (study.rows.size() > 1) {
    throw InputError(
        "--{} describes one call, but this run has {} rows. Give one collective, algorithm, rank count and size", flag,
        study.rows.size());
  }
  return study.rows.front().prediction.job;
}

void require_listable_traffic(const Job& job) {
  const Work work = job.is_loop() ? estimate_work(job.loop().choice, job.loop().shape()) : job.program->work();
  if (work.distinct_pairs > most_traffic_pairs || work.messages > 100 * most_traffic_pairs) {
    throw InputError("--traffic: about {:.0f} messages between {:.0f} pairs is too many to list; use fewer ranks",
                     work.messages, work.distinct_pairs);
  }
}

/// Of one call, or of a whole recording.
std::vector<PairTraffic> traffic_in(Job job, const Monitor& monitor) {
  if (job.is_loop()) return traffic_of(job.loop().choice, job.loop().shape(), monitor);
  job.program->waits_at_once = true;
  return traffic_of(
      job.program->world().size(), [&](int rank) { return job.program->steps(job.machine.get(), rank); }, monitor);
}

std::vector<Rank> ranks_to_trace(const RunRequest& request, const Job& job) {
  const int ranks = job.machine->placement().ranks();
  const std::string first_ranks = fmt::format("0-{}", std::min(ranks, usual_ranks_traced) - 1);
  return flag_setting("--trace-ranks", request.trace_ranks.value_or(first_ranks)).as([ranks](std::string_view text) {
    return parse_traced_ranks(text, ranks);
  });
}

Timeline timeline_of(const Job& job, const std::vector<Rank>& ranks, const Inputs& inputs) {
  Timeline timeline = record_timeline(job, ranks, inputs.workers().monitor);
  if (const int all = job.machine->placement().ranks(); std::ssize(ranks) < all)
    inputs.note(fmt::format("The trace shows {} of the {} ranks; --trace-ranks chooses them.", ranks.size(), all));
  if (timeline.cut_at) {
    inputs.note(fmt::format("The trace ends at {}, at its limit of {} entries. Choose fewer ranks to see more.",
                            format_time(*timeline.cut_at), most_timeline_entries));
  }
  return timeline;
}

std::vector<const StudyRow*> rows_to_explain(const RunRequest& request, const Study& study, const Inputs& inputs) {
  std::vector<const StudyRow*> rows;
  if (!study.is_of_calls()) return rows;
  if (request.explain) {
    for (const StudyRow& row : study.rows) rows.push_back(&row);
  } else if (const StudyRow& row = leading_row(study);
             request.for_report && row.prediction.simulated.engine != Engine::Hockney) {
    if (effort_to_explain(row) < longest_unasked_explanation) {
      rows.push_back(&row);
    } else {
      inputs.note("The report has no explanation, since that would take long; --explain adds it.");
    }
  }
  return rows;
}

}  // namespace

RunResult run(const RunRequest& request, const RequestContext& context) {
  Inputs inputs(context);
  const Scenario scenario = inputs.scenario(request.scenario);
  require_suitable_outputs(request, scenario);
  const Setting stated =
      stated_scenario(inputs.installation(), request.scenario.file, scenario_settings(request.scenario),
                      inputs.overrides(request.scenario.platform), *scenario.cache);
  SimulationOptions options = scenario.options(inputs.workers(), request.scenario.simulation.force);
  options.keeps_finished_rows = request.keeps_finished_rows;
  const std::shared_ptr<Study> study = std::make_shared<Study>(plan_study(scenario));
  if (request.traffic) require_listable_traffic(only_job(*study, "traffic"));
  if (const Machine& machine = *study->rows.front().prediction.job.machine;
      (request.traffic || request.trace) && machine.is_on_gpus() && !machine.platform().is_solved_exactly)
    inputs.note("Long pipelines are merged into fewer, larger messages. --exact simulates every slice.");
  if (request.explain && study->rows.size() > most_rows_explained) {
    throw InputError("--explain: {} rows are more than the limit of {}; list fewer sizes", study->rows.size(),
                     most_rows_explained);
  }
  const std::vector<Rank> traced =
      request.trace ? ranks_to_trace(request, only_job(*study, "trace")) : std::vector<Rank>();

  run_study(*study, options);
  RunResult rows_alone{.study = study,
                       .imb = request.imb.value_or(ImbSettings()),
                       .is_for_nccl_tests = request.nccl_tests,
                       .scenario = stated};
  RunResult result = rows_alone;
  result.is_explained = request.explain;
  options.until_stopped([&] {
    result.explanations = explain(rows_to_explain(request, *study, inputs), options);
    if (scenario.workload && (request.explain || scenario.is_replay()) && scenario.engine != Engine::Hockney) {
      for (StudyRow& row : study->rows)
        row.what_ifs =
            what_ifs_of(row.prediction, request.explain ? Levers::All : Levers::BandwidthAndLatency, options.workers);
      constexpr double dominant_share = 0.5;
      if (scenario.recording && study->rows.front().what_ifs.value_or(WhatIfs()).imbalance > dominant_share)
        warn(*study,
             "If the recorded ranks shared cores, that waiting may be noise; 'workload --no-jitter' leaves it out.");
    }
    const Job& first = study->rows.front().prediction.job;
    if (request.trace) result.timeline = timeline_of(first, traced, inputs);
    if (request.traffic) result.traffic = traffic_in(first, options.workers.monitor);
  });
  if (!options.was_stopped()) return result;
  rows_alone.was_stopped = true;
  return rows_alone;
}

}  // namespace collsim
