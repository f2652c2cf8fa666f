// The rows that a scenario asks for, and what can be said of them before any is simulated.

#include "analysis/study.hpp"

#include <algorithm>
#include <set>

#include "core/lists.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "platform/fabric/network.hpp"
#include "platform/placement/allocation.hpp"
#include "platform/placement/host_nodes.hpp"
#include "prediction/job_factory.hpp"
#include "programs/recording/recording.hpp"
#include "programs/schedule/scheduled_program.hpp"

namespace collsim {
namespace {

/// What to use in place of a rank count that an algorithm cannot run on.
std::string nearest_fitting(const Algorithm& algorithm, int ranks) {
  switch (algorithm.rank_counts) {
    case RankCounts::Even: return fmt::format("{} or {}", ranks - 1, ranks + 1);
    case RankCounts::PowerOfTwo:
      return fmt::format("{} or {}", floor_power_of_two(ranks), 2 * floor_power_of_two(ranks));
    default: return "2";
  }
}

std::vector<int> listed_ranks_per_node(const Scenario& scenario, JobFactory& factory) {
  return scenario.ranks_per_node.empty() ? std::vector{factory.usual_ranks_per_node(scenario.library)}
                                         : scenario.ranks_per_node;
}

std::vector<int> listed_ranks(const Scenario& scenario, int ranks_per_node) {
  return scenario.ranks.empty() ? std::vector{default_ranks(scenario.platform, ranks_per_node)} : scenario.ranks;
}

/// From 1 KiB to 4 GiB in steps of four, but none so small that nccl-tests would round its blocks down to nothing.
std::vector<Bytes> nccl_tests_sizes(Collective collective, int ranks) {
  std::vector<Bytes> sizes;
  for (Bytes size = KiB; size <= 4 * GiB; size = 4 * size) {
    if (!traits(collective).blocked || size >= Bytes(16) * ranks) sizes.push_back(size);
  }
  return sizes;
}

bool is_sharp_unused(const Shape& shape, const Library& library) {
  const auto is_sharp = [](const Choice& choice) { return choice.algorithm->name == "sharp"; };
  return shape.has_sharp() && std::ranges::any_of(fitting_choices(shape), is_sharp) &&
         std::ranges::none_of(library.repertoire(shape.collective), is_sharp);
}

bool spans_leaves_for_its_adapters(const Machine& machine) {
  const Fabric& fabric = machine.network().fabric;
  if (machine.platform().fabric.adapters_per_node == 1 || machine.placement().node_count() == 1) return false;
  for (int rank = 0; rank < machine.placement().ranks(); ++rank) {
    if (fabric.switch_of(machine.adapter_of(Rank{rank})) != fabric.switch_of(machine.adapter_of(Rank{0}))) return true;
  }
  return false;
}

class Planner {
 public:
  explicit Planner(const Scenario& scenario) : scenario_(scenario), factory_(scenario.platform, scenario.cache) {}

  Study plan() {
    // Recalled from datasheets: the quickest Ethernet switches take 300 ns, and current ones 400 to 800.
    if (const FabricSpec& fabric = scenario_.platform.fabric;
        fabric.link.is_ethernet() && fabric.switch_latency < Seconds(300e-9))
      note(fmt::format(
          "Ethernet switches are given {:.0f} ns here, where 400 to 800 is usual; set fabric.switch_latency.",
          fabric.switch_latency / Seconds(1e-9)));
    if (scenario_.recording) std::ranges::for_each(scenario_.recording->notes(), std::bind_front(&Planner::note, this));
    if (const std::optional<std::string> text = note_on_hosts(scenario_.platform)) note(*text);
    if (!scenario_.other_jobs->empty())
      note(fmt::format("The fabric is shared with {}, repeating until this one ends.",
                       counted(std::ssize(*scenario_.other_jobs), "other job")));
    if (scenario_.workload) add_workloads();
    for (const Collective collective : scenario_.collectives) {
      for (const int ranks_per_node : listed_ranks_per_node(scenario_, factory_)) {
        for (const int ranks : ranks_for(collective, ranks_per_node)) {
          for (const Bytes size : sizes_for(collective, ranks))
            add_point(scenario_.layout(ranks, ranks_per_node), operation_for(collective, size, ranks));
        }
      }
    }
    for (const Setting& parameter : scenario_.parameters) {
      if (!used_parameters_.contains(parameter.key))
        parameter.fail("no algorithm of this run has that setting; see 'collsim list algorithms'");
    }
    if (std::ranges::any_of(study_.rows,
                            [](const StudyRow& row) { return row.prediction.job.machine->has_neighbours(); }))
      note("A job of this size is taken to share the fabric with others, unless you add --empty-machine.");
    return std::move(study_);
  }

 private:
  void remark(const std::string& text) { add_once(study_.notes, text); }

  void note(const std::string& text) {
    remark(text);
    add_once(study_.caveats, text);
  }

  void add_workloads() {
    const Setting steps = scenario_.workload.value_or(Setting());
    for (const int ranks_per_node : listed_ranks_per_node(scenario_, factory_)) {
      for (const int ranks : listed_ranks(scenario_, ranks_per_node)) {
        const Job job = scenario_.workload_job(factory_, scenario_.layout(ranks, ranks_per_node));
        study_.rows.push_back({.prediction = {.job = job}, .point = points_++, .is_automatic = true});
        if (const Schedule* schedule = schedule_of(*job.program))
          std::ranges::for_each(schedule->notes, std::bind_front(&Planner::note, this));
        for (const Setting& step : steps.children) {
          if (const Setting* measured = step.find("measured_on");
              measured != nullptr && measured->as_count(1, max_ranks) != ranks)
            note(fmt::format("The workload was measured on {} ranks, and is scaled from there.",
                             printable(measured->text)));
        }
        for (const Phase& phase : job.program->phases()) {
          if (!phase.call) continue;
          for (const std::string& fallback : decide(phase.call->choice, phase.call->shape).fallbacks)
            remark(fallback_note(fallback));
        }
      }
    }
    if (std::ranges::all_of(study_.rows, [](const StudyRow& row) {
          const Machine& machine = *row.prediction.job.machine;
          return !machine.is_on_gpus() && machine.layout().ranks > 1 && machine.placement().node_count() == 1;
        }))
      note("All ranks fit on one node, so the network is not used; a smaller --ppn spreads them.");
  }

  std::vector<int> ranks_for(Collective collective, int ranks_per_node) {
    if (traits(collective).two_ranks) {
      if (std::ranges::any_of(scenario_.ranks, [](int ranks) { return ranks != 2; }))
        note(fmt::format("{} always runs on 2 ranks.", traits(collective).title));
      if (ranks_per_node > 1)
        note(fmt::format("{} ran inside one node; --ppn 1 puts it between two.", traits(collective).title));
      return {2};
    }
    if (scenario_.counts) return {scenario_.counts->ranks()};
    return listed_ranks(scenario_, ranks_per_node);
  }

  [[nodiscard]] std::vector<Bytes> sizes_for(Collective collective, int ranks) const {
    if (blocking_form(collective) == Collective::Barrier) return {no_bytes};
    if (scenario_.counts) return {scenario_.counts->mean()};
    if (!scenario_.sizes.empty()) return scenario_.sizes;
    return scenario_.method == Method::NcclTests ? nccl_tests_sizes(collective, ranks) : imb_sizes(collective);
  }

  Operation operation_for(Collective collective, Bytes size, int ranks) {
    Operation operation{.collective = collective, .bytes = size, .counts = scenario_.counts};
    if (scenario_.root && traits(collective).rooted) operation.root = scenario_.root->as_count(0, ranks - 1);
    if (scenario_.root && !traits(collective).rooted) note(fmt::format("{} has no root.", traits(collective).title));
    if (scenario_.method == Method::NcclTests && traits(collective).blocked && !scenario_.counts) {
      operation.bytes_are_vector = blocking_form(collective) != Collective::ReduceScatter || scenario_.bytes_are_vector;
      if (operation.bytes_are_vector)
        remark(fmt::format("{}'s size is that of all ranks' blocks together, as in nccl-tests.",
                           traits(collective).title));
    } else if (blocking_form(collective) == Collective::ReduceScatter && !scenario_.counts) {
      operation.bytes_are_vector = scenario_.bytes_are_vector;
      remark(fmt::format("Reduce_scatter's size is {}; --reduce-scatter-size changes that.",
                         operation.bytes_are_vector ? "the whole vector" : "each rank's share"));
    }
    return operation;
  }

  Choice named_choice(const Setting& name, const Shape& shape) const {
    const Choice choice = name.as([&](std::string_view text) { return parse_choice(shape, text); });
    const Algorithm& algorithm = *choice.algorithm;
    if (fits(algorithm, shape.ranks) || (scenario_.allow_fallback && !algorithm.fallback.empty())) return choice;
    std::vector<std::string> others;
    for (const Choice& other : fitting_choices(shape)) others.emplace_back(other.algorithm->name);
    name.fail(
        fmt::format("{} {} needs {}, not {}. Use --ranks {}, or an algorithm that fits ({}){}",
                    traits(shape.collective).name, algorithm.name, describe(algorithm.rank_counts), shape.ranks,
                    nearest_fitting(algorithm, shape.ranks), join(others, ", "),
                    algorithm.fallback.empty()
                        ? ""
                        : fmt::format(", or --allow-fallback to run {} as MPI libraries do", algorithm.fallback)));
  }

  Choice tuned(Choice choice) {
    for (const Setting& parameter : scenario_.parameters) {
      if (parameter.as([&](std::string_view value) { return set_parameter(choice, parameter.key, value); }))
        used_parameters_.insert(parameter.key);
    }
    return choice;
  }

  void add_point(const Layout& layout, const Operation& operation) {
    Job job = factory_.job(layout, scenario_.library, operation, scenario_.method);
    const Shape shape = job.loop().shape();
    const std::size_t first = study_.rows.size();
    const std::optional<Choice> usual = job.program->library->covers(shape.collective)
                                            ? std::optional(resolve(job.program->library->choose(shape), shape))
                                            : std::nullopt;
    if (usual && is_sharp_unused(shape, *job.program->library))
      note(fmt::format("fabric.sharp is on, but {} never uses it. Try --library openmpi-5-sharp, or --algorithm sharp.",
                       job.program->library->name()));
    if (job.machine->ranks_share_links() && scenario_.engine != Engine::Hockney &&
        spans_leaves_for_its_adapters(*job.machine))
      note(
          "With several adapters, the job's nodes take more switch ports, and so span more switches. That can make "
          "small messages slower than with one adapter.");
    const auto add = [&](const Choice& choice, bool is_automatic, const std::string& name_asked = "") {
      job.loop().choice = choice;
      const auto same = [&](const StudyRow& row) { return row.prediction.job.loop().choice == choice; };
      if (std::ranges::any_of(std::span(study_.rows).subspan(first), same)) return;
      study_.rows.push_back({.prediction = Prediction{.job = job},
                             .point = points_,
                             .is_library_choice = resolve(choice, shape) == usual,
                             .is_automatic = is_automatic,
                             .name_asked = name_asked});
    };
    for (const Setting& name : scenario_.algorithms) {
      if (same_name(name.text, "auto")) {
        add(tuned(job.program->library->choose(shape)), scenario_.parameters.empty());
      } else if (same_name(name.text, "all")) {
        for (const Choice& choice : fitting_choices(shape)) add(tuned(choice), false);
        if (usual) add(*usual, false);
      } else {
        add(tuned(named_choice(name, shape)), false, shape.is_on_gpus() ? name.text : "");
      }
    }
    study_.compares = study_.compares || study_.rows.size() > first + 1;
    ++points_;
    if (study_.rows.size() > max_rows)
      throw InputError("this asks for more than the limit of {} rows; list fewer sizes or ranks", max_rows);
  }

  const Scenario& scenario_;
  JobFactory factory_;
  Study study_;
  std::size_t points_ = 0;
  std::set<std::string> used_parameters_;
};

}  // namespace

Study plan_study(const Scenario& scenario) { return Planner(scenario).plan(); }

}  // namespace collsim
