#include "analysis/tune/tune.hpp"

#include <algorithm>
#include <set>

#include "analysis/study.hpp"
#include "collectives/openmpi_rules.hpp"
#include "core/lists.hpp"
#include "core/text.hpp"
#include "simulation/effort.hpp"

namespace collsim {
namespace {

int ranks_at(const TunedPoint& point) { return point.job.machine->placement().ranks(); }
Collective collective_at(const TunedPoint& point) { return point.job.loop().operation.collective; }

template <typename Value>
void sort_uniquely(std::vector<Value>& values) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

/// A choice holds up to the next value that was tuned, but at most to twice its own.
template <typename Value>
Value reach_of(Value value, const std::vector<Value>& tuned) {
  const auto next = std::ranges::upper_bound(tuned, value);
  return next != tuned.end() ? std::min(*next, value + value) : value + value;
}

std::vector<TunedPoint> plan_points(const Scenario& scenario, Target target) {
  std::vector<TunedPoint> points;
  for (const StudyRow& row : plan_study(scenario).rows) {
    const Job& job = row.prediction.job;
    const Collective collective = job.loop().operation.collective;
    if (algorithms_of(target, collective, *job.program->library).size() < 2) {
      throw InputError("--collective: {} has no choice of algorithms for {} that collsim knows", title_of(target),
                       traits(collective).name);
    }
    const int ranks = job.machine->placement().ranks();
    if (ranks == 1) throw InputError("--ranks: there is nothing to tune on 1 rank");
    if (job.loop().shape().is_empty() || (job.loop().operation.bytes == no_bytes && collective != Collective::Barrier))
      continue;
    // An algorithm for exactly 2 ranks fails on 3.
    points.push_back(
        {job, ranks == 2 ? 3 : reach_of(ranks, scenario.ranks), reach_of(job.loop().operation.bytes, scenario.sizes)});
  }
  if (points.empty()) throw InputError("--sizes: there is nothing to tune at 0 bytes");
  return points;
}

/// Whether Open MPI has an algorithm for it that calls other collectives, and so obeys the rules for those.
bool follows_other_rules(const TunedPoint& point, Target target) {
  return target == Target::OpenMpi &&
         std::ranges::any_of(algorithms_of(target, collective_at(point), *point.job.program->library),
                             [](const Algorithm* algorithm) { return algorithm->parts != nullptr; });
}

class Tuner {
 public:
  Tuner(Target target, TuneFor purpose, std::optional<double> margin, const SimulationOptions& options)
      : purpose_(purpose), margin_(margin), options_(options), result_{target} {}

  TunedLibrary run(std::vector<TunedPoint> points) {
    result_.points = std::move(points);
    std::vector<Effort> efforts =
        mapped(result_.points, [&](TunedPoint& point) { return effort_of(point.job, options_); });
    options_.workers.jobs = require_feasible(efforts, options_);

    std::shared_ptr<const Library> library = result_.points.front().job.program->library;
    if (turns_off_han()) library = std::make_shared<const Library>(library->flattened());
    for (const bool is_composed : {false, true}) {
      if (is_composed && result_.target == Target::OpenMpi)
        library = std::make_shared<const Library>(openmpi::with_rules(*library, result_.rules, library->name()));
      std::vector<Task> tasks;
      std::vector<Effort> searches;
      for (TunedPoint& point : result_.points) {
        if (follows_other_rules(point, result_.target) != is_composed) continue;
        searches.push_back(effort_of_search(point));
        tasks.push_back({.work = searches.back().time.value(),
                         .run = [&](const Monitor& /*monitor*/) { search_at(point, library); }});
      }
      options_.workers.run(std::move(tasks), {.wall_time = wall_time(searches, options_.workers.jobs),
                                              .advice = "Fewer --ranks or --sizes are quicker."});
      make_rules();
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool turns_off_han() const { return purpose_ == TuneFor::Export && result_.target == Target::OpenMpi; }

  /// An export can name only the target's algorithms. Otherwise all that the library's own rules use are there too.
  [[nodiscard]] std::vector<Choice> candidates_at(const TunedPoint& point, const Shape& shape) const {
    std::vector<Choice> candidates = candidates_for(result_.target, shape, point.ranks_below - 1);
    if (purpose_ == TuneFor::Export) return candidates;
    for (const Choice& choice : point.job.program->library->repertoire(shape.collective)) {
      const Algorithm& algorithm = *choice.algorithm;
      const bool is_known = contains(algorithms_of(result_.target, shape.collective, *shape.library), &algorithm);
      if (!is_known && algorithm.has_its_levels_in(shape) && fits(algorithm, shape.ranks) &&
          resolve(choice, shape) == choice)
        candidates.push_back(choice);
    }
    return candidates;
  }

  /// Each algorithm once. Bounds spare some, and others are tried with several settings.
  [[nodiscard]] Effort effort_of_search(const TunedPoint& point) const {
    constexpr Seconds most_counted{10};
    Effort sum;
    Job job = point.job;
    for (const Choice& choice : fitting_choices(job.loop().shape())) {
      job.loop().choice = choice;
      sum.time += std::min(most_counted, effort_of(job, options_).time);
    }
    return sum;
  }

  void search_at(TunedPoint& point, const std::shared_ptr<const Library>& library) const {
    const Prediction usual = predict(point.job, options_);
    Job job = point.job;
    job.program->library = library;
    if (turns_off_han() && job.loop().choice.algorithm->is_hierarchical())
      job.loop().choice = library->choose(job.loop().shape());
    const Choice& own = job.loop().choice;
    const bool has_new_parts =
        own != point.job.loop().choice || job.loop().decision().parts != usual.job.loop().decision().parts;
    const Prediction kept = has_new_parts ? predict(job, options_) : usual;
    point.usual = {.choice = point.job.loop().choice, .time = usual.timing.max, .adjustment = usual.adjustment};
    point.kept = {.choice = own, .time = kept.timing.max, .adjustment = kept.adjustment};
    point.search = find_fastest(job, {.choice = own, .time = kept.simulated.timing.max},
                                candidates_at(point, job.loop().shape()), options_);
    TimedChoice& best = point.search.best;
    if (usual.adjustment) best = best.choice == own ? point.kept : predict_rival(job, best.choice, usual, options_);
    point.margin = margin_.value_or(std::max(usual_margin, usual.adjustment ? usual.adjustment->model_error - 1 : 0));
    // Where HAN is turned off, beating its time is a change too, even by the algorithm that would take its place.
    const auto beats = [&](const TimedChoice& other) {
      return best.choice != other.choice && gain_of(other.time, best.time) > point.margin;
    };
    point.is_changed = beats(point.kept) || (own != point.usual.choice && beats(point.usual));
  }

  /// Where rules cannot tell sizes apart, a change must win at all of them.
  void require_agreement(std::span<TunedPoint> sizes) {
    const auto agrees = [&](const TunedPoint& point) {
      return point.is_changed && point.search.best.choice == sizes.front().search.best.choice;
    };
    if (std::ranges::all_of(sizes, agrees) || std::ranges::none_of(sizes, &TunedPoint::is_changed)) return;
    for (TunedPoint& point : sizes) point.is_changed = false;
    add_once(result_.notes, fmt::format("{} has one choice for all sizes of {}. The default is kept unless another "
                                        "algorithm is faster at every size.",
                                        title_of(result_.target), traits(collective_at(sizes.front())).name));
  }

  [[nodiscard]] static std::vector<SizeBand> bands_of(std::span<const TunedPoint> sizes, SizeMeasure measure) {
    std::vector<SizeBand> bands;
    for (const TunedPoint& point : sizes) {
      if (!point.is_changed) continue;
      const Choice& choice = point.search.best.choice;
      if (measure == SizeMeasure::None) return {{.choice = choice}};
      const Operation& call = point.job.loop().operation;
      const std::int64_t blocks = measure == SizeMeasure::Total && !call.bytes_are_vector ? ranks_at(point) : 1;
      if (bands.empty() || bands.back().choice != choice || bands.back().below != call.bytes * blocks)
        bands.push_back({.from = call.bytes * blocks, .choice = choice});
      bands.back().below = point.size_below * blocks;
    }
    return bands;
  }

  void make_rules() {
    result_.rules.clear();
    const auto kind = [](const TunedPoint& point) { return std::pair(collective_at(point), ranks_at(point)); };
    for (const std::span<TunedPoint> sizes : runs_of(std::span(result_.points), kind)) {
      const TunedPoint& first = sizes.front();
      const SizeMeasure measure = measure_of(result_.target, collective_at(first));
      if (measure == SizeMeasure::None) require_agreement(sizes);
      if (std::vector<SizeBand> bands = bands_of(sizes, measure); !bands.empty())
        result_.rules[collective_at(first)].push_back({ranks_at(first), first.ranks_below, std::move(bands)});
    }
  }

  TuneFor purpose_;
  std::optional<double> margin_;
  SimulationOptions options_;
  TunedLibrary result_;
};

}  // namespace

TunedLibrary tune(Scenario scenario, Target target, TuneFor purpose, std::optional<double> margin,
                  const SimulationOptions& options) {
  if (scenario.ranks_per_node.size() > 1)
    throw InputError("--ppn: give one count, since a library's rules do not depend on it");
  std::set<Collective> seen;
  std::erase_if(scenario.collectives, [&](Collective collective) { return !seen.insert(collective).second; });
  sort_uniquely(scenario.ranks);
  sort_uniquely(scenario.sizes);
  return Tuner(target, purpose, margin, options).run(plan_points(scenario, target));
}

}  // namespace collsim
