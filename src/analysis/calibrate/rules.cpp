#include "analysis/calibrate/rules.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/calibrate/bands.hpp"
#include "collectives/registry.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "prediction/workbench.hpp"

namespace collsim {
namespace {

/// For all candidates of all tables together; other sizes are interpolated.
constexpr Seconds inference_budget{14};
constexpr Seconds costliest_probe{1.5};

/// One collective's observations under each algorithm that could have run.
struct Lineup {
  Collective collective{};
  std::vector<const Observation*> observations;
  std::vector<Choice> candidates;
  std::vector<BandRow> rows;
  /// For each shipped library and observation: its candidate.
  std::vector<std::vector<std::size_t>> choices;

  std::size_t enter(const Choice& choice) {
    const std::size_t place = std::ranges::find(candidates, choice) - candidates.begin();
    if (place == candidates.size()) candidates.push_back(choice);
    return place;
  }
};

/// A rule must hold at any rank count, and a window of 0 is the linear exchange again.
bool can_be_a_rule(const Choice& choice) {
  const Algorithm& algorithm = *choice.algorithm;
  return algorithm.rank_counts != RankCounts::Two &&
         (algorithm.rank_counts == RankCounts::Any || !algorithm.fallback.empty()) &&
         !(algorithm.parameters.window && choice.tuning.window == 0);
}

void enter_candidates(Lineup& lineup, const Model& model, const std::vector<Library>& libraries) {
  lineup.choices.resize(libraries.size());
  for (const Observation* observation : lineup.observations) {
    const CollectiveJob job = model.job_for(*observation);
    const Shape shape = job.program.shape();
    lineup.rows.push_back({shape.bytes, shape.total()});
    for (const Choice& choice : fitting_choices(shape)) {
      if (can_be_a_rule(choice)) lineup.enter(choice);
    }
    for (std::size_t nth = 0; nth < libraries.size(); ++nth)
      lineup.choices[nth].push_back(lineup.enter(resolve(libraries[nth].choose(shape), shape)));
  }
  for (BandRow& row : lineup.rows) row.residuals.resize(lineup.candidates.size());
}

/// What a rule that names `choice` would run on the observation; nothing if it cannot run there.
std::optional<Choice> as_run(const Model& model, const Observation& observation, const Choice& choice,
                             const Library& usual) {
  const CollectiveJob job = model.job_for(observation);
  const Shape shape = job.program.shape();
  if (!choice.algorithm->has_its_levels_in(shape))
    return shape.placement->node_count() == 1 ? std::optional(usual.choose(shape)) : std::nullopt;
  if (!fits(*choice.algorithm, shape.ranks) && choice.algorithm->fallback.empty()) return std::nullopt;
  return choice;
}

/// Fills the gaps of one table under one candidate, with simulated time as a power of size between its neighbours.
void interpolate(Lineup& lineup, std::size_t first, std::size_t end, std::size_t candidate) {
  std::map<double, double> log_times;
  const auto place_of = [&](std::size_t row) {
    return std::log(std::max(1.0, lineup.observations[row]->bytes.real()));
  };
  const auto measured = [&](std::size_t row) { return std::log(lineup.observations[row]->time.value()); };
  for (std::size_t row = first; row < end; ++row) {
    if (const std::optional<double> residual = lineup.rows[row].residuals[candidate])
      log_times[place_of(row)] = measured(row) - *residual;
  }
  for (std::size_t row = first; row < end && log_times.size() > 1; ++row) {
    const double place = place_of(row);
    const auto above = log_times.lower_bound(place);
    double log_time = log_times.rbegin()->second + place - log_times.rbegin()->first;
    if (above == log_times.begin()) {
      log_time = above->second;
    } else if (above != log_times.end()) {
      const auto below = std::prev(above);
      log_time = std::lerp(below->second, above->second, (place - below->first) / (above->first - below->first));
    }
    lineup.rows[row].residuals[candidate] = measured(row) - log_time;
  }
}

/// One table under one candidate.
struct Curve {
  Lineup* lineup;
  std::size_t first;
  std::size_t end;
  std::size_t candidate;
  std::vector<Probe> probes;
  Seconds effort;
};

std::vector<Curve> plan_curves(Lineup& lineup, const Model& model, const Library& usual, int rounds) {
  std::vector<Curve> all;
  const std::vector<const Observation*>& observations = lineup.observations;
  for (std::size_t first = 0, end = 0; first < observations.size(); first = end) {
    while (end < observations.size() && observations[end]->table == observations[first]->table) ++end;
    for (std::size_t candidate = 0; candidate < lineup.candidates.size(); ++candidate) {
      Curve& curve = all.emplace_back(Curve{&lineup, first, end, candidate});
      for (std::size_t row = first; row < end; ++row) {
        const std::optional<Choice> choice = as_run(model, *observations[row], lineup.candidates[candidate], usual);
        if (!choice) continue;
        const Probe probe = model.probe(*observations[row], *choice, rounds);
        // Larger sizes cost no less.
        if (probe.effort > costliest_probe) break;
        curve.probes.push_back(probe);
        curve.effort += probe.effort;
      }
    }
  }
  return all;
}

void simulate_curves(std::vector<Curve> all, const Model& model, Seconds left, const Workers& workers) {
  std::ranges::stable_sort(all, {}, &Curve::effort);
  for (std::size_t nth = 0; nth < all.size(); ++nth) {
    Curve& curve = all[nth];
    if (curve.probes.empty()) continue;
    const Seconds share = std::min(curve.effort, left / static_cast<double>(all.size() - nth));
    left -= share;
    const std::size_t count = curve.probes.size();
    const std::size_t kept =
        std::max(std::min<std::size_t>(count, 4),
                 static_cast<std::size_t>(std::lround(share / curve.effort * static_cast<double>(count))));
    std::vector<Probe> probes(kept);
    for (std::size_t place = 0; place < kept; ++place)
      probes[place] = curve.probes[place * (count - 1) / std::max<std::size_t>(1, kept - 1)];
    const std::vector<double> residuals = model.residuals(probes, workers);
    Lineup& lineup = *curve.lineup;
    for (std::size_t place = 0; place < kept; ++place) {
      const std::size_t row =
          std::ranges::find(lineup.observations, probes[place].observation) - lineup.observations.begin();
      lineup.rows[row].residuals[curve.candidate] = residuals[place];
    }
    interpolate(lineup, curve.first, curve.end, curve.candidate);
  }
}

double library_loss(const Lineup& lineup, std::size_t library, double scale) {
  std::map<std::size_t, std::vector<double>> by_candidate;
  for (std::size_t row = 0; row < lineup.rows.size(); ++row) {
    const std::size_t candidate = lineup.choices[library][row];
    by_candidate[candidate].push_back(lineup.rows[row].residuals[candidate].value_or(2 * scale));
  }
  double loss = 0;
  for (const auto& [candidate, residuals] : by_candidate) loss += band_loss(residuals, scale);
  return loss;
}

Setting rule(const std::vector<std::string>& conditions, const Choice& choice) {
  Setting entry;
  if (!conditions.empty()) entry.assign("if", text_setting(join(conditions, " and ")));
  entry.assign("use", text_setting(to_string(choice)));
  return entry;
}

/// Inside a node and inside a two-level algorithm, a two-level band leaves the choice to the usual library.
Setting rules_of(const Lineup& lineup, const Banding& banding, const Library& usual) {
  Setting rules{.kind = Setting::Kind::List};
  for (const Band& band : banding.bands) {
    const Choice& choice = lineup.candidates[band.candidate];
    std::vector<std::string> limit;
    if (band.below) limit.push_back(fmt::format("{} < {}", band.is_by_total ? "total" : "bytes", band.below->value()));
    if (!choice.algorithm->is_hierarchical()) {
      rules.children.push_back(rule(limit, choice));
      continue;
    }
    std::vector<std::string> guarded = limit;
    guarded.emplace_back("two_levels");
    rules.children.push_back(rule(guarded, choice));
    for (const Setting* entry : usual.source().at("rules").at(traits(lineup.collective).name).items()) {
      Setting flat = *entry;
      if (flat.kind == Setting::Kind::Text) (flat = Setting()).assign("use", *entry);
      std::vector<std::string> conditions = limit;
      if (const Setting* own = flat.find("if")) conditions.push_back(own->text);
      if (!conditions.empty()) flat.assign("if", text_setting(join(conditions, " and ")));
      rules.children.push_back(flat);
    }
  }
  return rules;
}

struct Inference {
  /// A library's file, and its loss.
  Setting rules;
  double loss = 0;
  std::shared_ptr<const Library> best_shipped;
  double shipped_loss = 0;
};

Inference infer_rules(const Model& model, const std::vector<Observation>& observations, double scale, Seconds budget,
                      const Workers& workers) {
  std::vector<Library> libraries{Library::load(std::string(default_library))};
  for (const std::string& name : shipped_libraries.names()) {
    if (name != default_library) libraries.push_back(Library::load(name));
  }
  const Library base = Library::load(std::string(base_of_inferred_rules));
  std::map<Collective, Lineup> lineups;
  for (const Observation& observation : observations) {
    const Collective collective = observation.experiment.collective;
    if (!observation.experiment.forced)
      lineups.try_emplace(collective, Lineup{collective}).first->second.observations.push_back(&observation);
  }
  std::vector<Curve> all;
  for (auto& [collective, lineup] : lineups) {
    enter_candidates(lineup, model, libraries);
    std::ranges::move(plan_curves(lineup, model, base, rounds_for(scale)), std::back_inserter(all));
  }
  simulate_curves(std::move(all), model, budget, workers);

  Setting inferred;
  inferred.assign("name", text_setting("inferred"));
  inferred.assign("based_on", text_setting(base.name()));
  // Times do not show whose library it is.
  inferred.assign("family", text_setting(std::string(to_string(LibraryFamily::Unknown))));
  inferred.assign("eager_below", model.library()->source().at("eager_below"));
  double inferred_loss = 0;
  std::vector<double> losses(libraries.size());
  for (auto& [collective, lineup] : lineups) {
    for (std::size_t nth = 0; nth < libraries.size(); ++nth) losses[nth] += library_loss(lineup, nth, scale);
    for (std::size_t candidate = 0; candidate < lineup.candidates.size(); ++candidate) {
      // A gather and a bcast can mimic any curve on a few nodes, and then scale like no real allgather.
      const Algorithm& algorithm = *lineup.candidates[candidate].algorithm;
      const bool is_mimic = traits(collective).blocked && algorithm.parts != nullptr && !algorithm.is_hierarchical();
      if (can_be_a_rule(lineup.candidates[candidate]) && (!is_mimic || scale < precise_scale)) continue;
      for (BandRow& row : lineup.rows) row.residuals[candidate].reset();
    }
    const bool usually_by_total = traits(collective).blocked && collective != Collective::Alltoall &&
                                  collective != Collective::Alltoallv && !traits(collective).rooted;
    const Banding banding = find_bands(lineup.rows, scale, usually_by_total);
    inferred_loss += banding.loss;
    inferred.assign(fmt::format("rules.{}", traits(collective).name), rules_of(lineup, banding, base));
  }
  const std::size_t best = std::ranges::min_element(losses) - losses.begin();
  return {inferred, inferred_loss, std::make_shared<const Library>(libraries[best]), losses[best]};
}

/// The barrier before each call decides how far apart the ranks start, and so shapes the times of all small calls. Its
/// own table says less about it than they do. Returns the rule under which they are explained best.
Setting infer_barrier(const Model& model, std::vector<Observation> observations, double scale, const Workers& workers) {
  std::erase_if(observations, [](const Observation& observation) {
    return observation.bytes > Bytes(256) ||
           (observation.experiment.forced && observation.experiment.collective != Collective::Barrier);
  });
  const auto is_barrier = [](const Observation& observation) {
    return observation.experiment.collective == Collective::Barrier;
  };
  std::vector<Observation> barriers;
  std::ranges::copy_if(observations, std::back_inserter(barriers), is_barrier);
  std::erase_if(observations, is_barrier);
  std::vector<Setting> candidates;
  for (const std::string& name : shipped_libraries.names())
    candidates.push_back(Library::load(name).source().at("rules").at("barrier"));
  for (const Algorithm* algorithm : algorithms_for(Collective::Barrier)) {
    if (!algorithm->is_hierarchical() && can_be_a_rule({algorithm}))
      candidates.push_back(text_setting(std::string(algorithm->name)));
  }
  std::vector<double> losses;
  for (const Setting& candidate : candidates) {
    Setting source = model.library()->source();
    source.assign("rules.barrier", candidate);
    const Model trial = model.with(std::make_shared<const Library>(source, "inferred"));
    std::vector<Probe> probes;
    probes.reserve(barriers.size());
    for (const Observation& observation : barriers)
      probes.push_back(trial.probe(observation, trial.job_for(observation).program.choice, all_rounds));
    double& loss = losses.emplace_back(infer_rules(trial, observations, scale, inference_budget / 20.0, workers).loss);
    for (const double residual : trial.residuals(probes, workers)) loss += soft_loss(residual, scale);
  }
  return candidates[std::ranges::min_element(losses) - losses.begin()];
}

}  // namespace

std::shared_ptr<const Library> infer_library(const Model& model, const std::vector<Observation>& observations,
                                             double scale, const Workers& workers) {
  // Simulated times of ragged schedules jitter, and a very poor fit should not make all algorithms look alike.
  scale = std::clamp(scale, 0.04, 0.25);
  Setting source = model.library()->source();
  const bool is_precise = scale < precise_scale;
  if (is_precise) source.assign("rules.barrier", infer_barrier(model, observations, scale, workers));
  Inference found = infer_rules(model.with(std::make_shared<const Library>(source, "inferred")), observations, scale,
                                inference_budget, workers);
  // A known library also says how its choices move at larger scales, so it wins unless it is clearly worse.
  if (found.shipped_loss <= 1.1 * found.loss + 3) return found.best_shipped;
  if (is_precise) found.rules.assign("rules.barrier", source.at("rules").at("barrier"));
  return std::make_shared<const Library>(found.rules, "inferred");
}

}  // namespace collsim
