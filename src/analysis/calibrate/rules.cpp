#include "analysis/calibrate/calibrate.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/calibrate/bands.hpp"
#include "collectives/registry.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"
#include "prediction/job_factory.hpp"

namespace collsim {
namespace {

/// For all candidates of all tables together; other sizes are interpolated.
constexpr Seconds inference_budget{2.8};
constexpr Seconds costliest_probe{1.5};
/// Where even the fewest sizes cost twice the budget, this rougher look has to tell the candidates apart.
constexpr Replay replay_for_inference{.most_calls = 1, .most_rounds = 24};

/// For each candidate for the barrier, which is judged on small calls alone.
constexpr Seconds barrier_budget = inference_budget / 20.0;
/// Larger calls take too long to show how far apart their ranks started.
constexpr Bytes largest_size_for_barrier{256};
/// Larger jobs cost more, and show no more.
constexpr int most_ranks_for_barrier = 64;
/// Enough to interpolate over a latency-bound and a bandwidth-bound part.
constexpr std::size_t fewest_sizes_per_curve = 4;
/// The scale of the residuals is kept between these: times jitter when ranks drift out of step, and a very poor fit
/// should not make all algorithms look alike.
constexpr double least_inference_scale = 0.04;
constexpr double largest_inference_scale = 0.25;
/// A row that could not be simulated under a library's choice counts as off by so many scales.
constexpr double unknown_residual_in_scales = 2;
/// A shipped library also says how its choices move at larger scales, so it wins unless its loss exceeds that of the
/// inferred rules by this factor and this amount.
constexpr double shipped_loss_factor = 1.1;
constexpr double shipped_loss_allowance = 3;

/// For each row that this library would run otherwise, unless the model fits so closely that the times can decide.
constexpr double unusual_choice_penalty = 0.5;
constexpr std::string_view typical_library = "unknown";

struct KnownLibraries {
  /// The typical one, the default and the base are first, and so win ties.
  std::vector<Library> shipped;
  Library base;
};

/// One collective's observations under each algorithm that could have run.
struct ResidualGrid {
  Collective collective{};
  std::vector<const Observation*> observations;
  std::vector<Choice> candidates;
  std::vector<BandRow> rows;
  /// For each shipped library and observation: its candidate.
  std::vector<std::vector<std::size_t>> choices;

  std::size_t add(const Choice& choice) {
    const std::size_t place = index_of(candidates, choice);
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

void add_candidates(ResidualGrid& grid, const Model& model, const std::vector<Library>& libraries) {
  grid.choices.resize(libraries.size());
  for (const Observation* observation : grid.observations) {
    const Job job = model.job_for(*observation);
    const Shape shape = job.loop().shape();
    grid.rows.push_back({.block = shape.bytes, .total = shape.total()});
    for (const Choice& choice : fitting_choices(shape)) {
      if (can_be_a_rule(choice)) grid.add(choice);
    }
    for (std::size_t nth = 0; nth < libraries.size(); ++nth)
      grid.choices[nth].push_back(grid.add(resolve(libraries[nth].choose(shape), shape)));
    grid.rows.back().usual = grid.choices.front().back();
  }
  for (BandRow& row : grid.rows) row.residuals.resize(grid.candidates.size());
}

/// What a rule that names `choice` would run on the observation; nothing if it cannot run there.
std::optional<Choice> as_run(const Model& model, const Observation& observation, const Choice& choice,
                             const Library& base) {
  const Job job = model.job_for(observation);
  const Shape shape = job.loop().shape();
  if (!choice.algorithm->has_its_levels_in(shape))
    return shape.placement->node_count() == 1 ? std::optional(base.choose(shape)) : std::nullopt;
  if (!fits(*choice.algorithm, shape.ranks) && choice.algorithm->fallback.empty()) return std::nullopt;
  return choice;
}

/// Fills the gaps of one table under one candidate, with simulated time as a power of size between its neighbours.
void interpolate(ResidualGrid& grid, std::size_t first, std::size_t end, std::size_t candidate) {
  std::map<double, double> log_times;
  const auto place_of = [&](std::size_t row) { return std::log(std::max(1.0, grid.observations[row]->bytes.real())); };
  const auto measured = [&](std::size_t row) { return std::log(grid.observations[row]->time.value()); };
  for (std::size_t row = first; row < end; ++row) {
    if (const std::optional<double> residual = grid.rows[row].residuals[candidate])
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
    grid.rows[row].residuals[candidate] = measured(row) - log_time;
  }
}

/// One table under one candidate.
struct Curve {
  ResidualGrid* grid;
  std::size_t first;
  std::size_t end;
  std::size_t candidate;
  std::vector<Probe> probes;
  Seconds effort;
};

std::vector<Curve> plan_curves(ResidualGrid& grid, const Model& model, const Library& base) {
  std::vector<Curve> all;
  const std::vector<const Observation*>& observations = grid.observations;
  for (std::size_t first = 0, end = 0; first < observations.size(); first = end) {
    while (end < observations.size() && observations[end]->table == observations[first]->table) ++end;
    for (std::size_t candidate = 0; candidate < grid.candidates.size(); ++candidate) {
      Curve& curve = all.emplace_back(Curve{.grid = &grid, .first = first, .end = end, .candidate = candidate});
      for (std::size_t row = first; row < end; ++row) {
        const std::optional<Choice> choice = as_run(model, *observations[row], grid.candidates[candidate], base);
        if (!choice) continue;
        const Probe probe = model.probe(*observations[row], *choice, sampled_rounds);
        // Larger sizes cost no less.
        if (probe.effort > costliest_probe) break;
        curve.probes.push_back(probe);
        curve.effort += probe.effort;
      }
    }
  }
  return all;
}

/// Keeps as many of its sizes as that pays for, evenly spread.
void thin_out(Curve& curve, Seconds budget) {
  const std::size_t count = curve.probes.size();
  const std::size_t kept =
      std::max(std::min<std::size_t>(count, fewest_sizes_per_curve),
               static_cast<std::size_t>(std::lround(budget / curve.effort * static_cast<double>(count))));
  for (std::size_t place = 0; place < kept; ++place)
    curve.probes[place] = curve.probes[place * (count - 1) / std::max<std::size_t>(1, kept - 1)];
  curve.probes.resize(kept);
}

void simulate_curves(std::vector<Curve> all, const Model& model, Seconds budget, const Workers& workers) {
  std::erase_if(all, [](const Curve& curve) { return curve.probes.empty(); });
  std::ranges::stable_sort(all, {}, &Curve::effort);
  std::vector<Probe> probes;
  Seconds left = budget;
  for (std::size_t nth = 0; nth < all.size(); ++nth) {
    const Seconds share = std::min(all[nth].effort, left / static_cast<double>(all.size() - nth));
    left -= share;
    thin_out(all[nth], share);
    probes.insert(probes.end(), all[nth].probes.begin(), all[nth].probes.end());
  }
  Seconds effort;
  for (const Probe& probe : probes) effort += probe.effort;
  if (effort > 2.0 * budget) probes = model.shortened(std::move(probes), replay_for_inference);
  const std::vector<double> residuals = model.residuals(probes, workers);
  for (std::size_t nth = 0; const Curve& curve : all) {
    ResidualGrid& grid = *curve.grid;
    for (const Probe& probe : curve.probes) {
      const std::size_t row = index_of(grid.observations, probe.observation);
      grid.rows[row].residuals[curve.candidate] = residuals[nth++];
    }
    interpolate(grid, curve.first, curve.end, curve.candidate);
  }
}

double library_loss(const ResidualGrid& grid, std::size_t library, double scale) {
  std::map<std::size_t, std::vector<double>> by_candidate;
  double loss = 0;
  for (std::size_t row = 0; row < grid.rows.size(); ++row) {
    const std::size_t candidate = grid.choices[library][row];
    loss += grid.rows[row].penalty_of(candidate);
    by_candidate[candidate].push_back(grid.rows[row].residuals[candidate].value_or(unknown_residual_in_scales * scale));
  }
  for (const auto& [candidate, residuals] : by_candidate) loss += band_loss(residuals, scale);
  return loss;
}

Setting rule(const std::vector<std::string>& conditions, const Choice& choice) {
  Setting entry;
  if (!conditions.empty()) entry.put("if", join(conditions, " and "));
  entry.put("use", to_string(choice));
  return entry;
}

/// Inside a node and inside a two-level algorithm, a two-level band leaves the choice to the base library.
Setting rules_of(const ResidualGrid& grid, const Banding& banding, const Library& base) {
  Setting rules{.kind = Setting::Kind::List};
  for (const Band& band : banding.bands) {
    const Choice& choice = grid.candidates[band.candidate];
    std::vector<std::string> limit;
    if (band.below) limit.push_back(fmt::format("{} < {}", band.is_by_total ? "total" : "bytes", band.below->value()));
    if (!choice.algorithm->is_hierarchical()) {
      rules.children.push_back(rule(limit, choice));
      continue;
    }
    std::vector<std::string> guarded = limit;
    guarded.emplace_back("two_levels");
    rules.children.push_back(rule(guarded, choice));
    for (const Setting* entry : base.source().at("rules").at(traits(grid.collective).name).items()) {
      Setting flat = *entry;
      if (flat.kind == Setting::Kind::Text) (flat = Setting()).assign("use", *entry);
      std::vector<std::string> conditions = limit;
      if (const Setting* own = flat.find("if")) conditions.push_back(own->text);
      if (!conditions.empty()) flat.put("if", join(conditions, " and "));
      rules.children.push_back(flat);
    }
  }
  return rules;
}

struct Inference {
  /// A library's file, and its loss.
  Setting rules;
  double loss = 0;
  const Library* best_shipped = nullptr;
  double shipped_loss = 0;
};

Inference infer_rules(const Model& model, const KnownLibraries& known, const std::vector<Observation>& observations,
                      double scale, Seconds budget, const Workers& workers) {
  const auto& [libraries, base] = known;
  std::map<Collective, ResidualGrid> grids;
  for (const Observation& observation : observations) {
    const Collective collective = observation.experiment.collective;
    if (!observation.experiment.forced)
      grids.try_emplace(collective, ResidualGrid{.collective = collective})
          .first->second.observations.push_back(&observation);
  }
  std::vector<Curve> all;
  for (auto& [collective, grid] : grids) {
    add_candidates(grid, model, libraries);
    for (BandRow& row : grid.rows) row.unusual_penalty = scale > least_inference_scale ? unusual_choice_penalty : 0;
    std::ranges::move(plan_curves(grid, model, base), std::back_inserter(all));
  }
  simulate_curves(std::move(all), model, budget, workers);

  Setting inferred;
  inferred.put("name", "inferred");
  inferred.put("based_on", base.name());
  // Times do not show whose library it is.
  inferred.put("family", to_string(LibraryFamily::Unknown));
  inferred.assign("eager_below", model.library()->source().at("eager_below"));
  double inferred_loss = 0;
  std::vector<double> losses(libraries.size());
  for (auto& [collective, grid] : grids) {
    for (std::size_t nth = 0; nth < libraries.size(); ++nth) losses[nth] += library_loss(grid, nth, scale);
    for (std::size_t candidate = 0; candidate < grid.candidates.size(); ++candidate) {
      // A gather and a bcast can mimic any curve on a few nodes, and then scale like no real allgather.
      const Algorithm& algorithm = *grid.candidates[candidate].algorithm;
      const bool is_composite =
          traits(collective).blocked && algorithm.parts != nullptr && !algorithm.is_hierarchical();
      if (can_be_a_rule(grid.candidates[candidate]) && !is_composite) continue;
      for (BandRow& row : grid.rows) row.residuals[candidate].reset();
    }
    const bool usually_by_total = traits(collective).blocked && collective != Collective::Alltoall &&
                                  collective != Collective::Alltoallv && !traits(collective).rooted;
    const Banding banding = find_bands(grid.rows, scale, usually_by_total);
    inferred_loss += banding.loss;
    inferred.assign(fmt::format("rules.{}", traits(collective).name), rules_of(grid, banding, base));
  }

  const std::size_t best = std::ranges::min_element(losses) - losses.begin();

  return {.rules = inferred, .loss = inferred_loss, .best_shipped = &libraries[best], .shipped_loss = losses[best]};
}

/// The barrier before each call decides how far apart the ranks start, and so shapes the times of all small calls. Its
/// own table says less about it than they do. Returns the rule under which they are explained best.
Setting infer_barrier(const Model& model, const KnownLibraries& known, std::vector<Observation> observations,
                      double scale, const Workers& workers) {
  std::erase_if(observations, [](const Observation& observation) {
    return observation.bytes > largest_size_for_barrier ||
           observation.experiment.layout.ranks > most_ranks_for_barrier ||
           (observation.experiment.forced && observation.experiment.collective != Collective::Barrier);
  });
  const auto is_barrier = [](const Observation& observation) {
    return observation.experiment.collective == Collective::Barrier;
  };
  std::vector<Observation> barriers = filtered(observations, is_barrier);
  std::erase_if(observations, is_barrier);
  // The base's rule is first, and so wins ties.
  std::vector<Setting> candidates{known.base.source().at("rules").at("barrier")};
  for (const Library& library : known.shipped) {
    const Setting& rule = library.source().at("rules").at("barrier");
    if (!contains(candidates, to_yaml(rule), to_yaml)) candidates.push_back(rule);
  }
  for (const Algorithm* algorithm : algorithms_for(Collective::Barrier)) {
    if (!algorithm->is_hierarchical() && can_be_a_rule({.algorithm = algorithm}))
      candidates.push_back(text_setting(std::string(algorithm->name)));
  }
  std::vector<double> losses;
  for (const Setting& candidate : candidates) {
    Setting source = model.library()->source();
    source.assign("rules.barrier", candidate);
    const Model trial =
        model.with(std::make_shared<const Library>(source, "inferred", model.library()->installation()));
    std::vector<Probe> probes =
        mapped(barriers, [&](const Observation& observation) { return trial.probe(observation, all_rounds); });
    double& loss = losses.emplace_back(infer_rules(trial, known, observations, scale, barrier_budget, workers).loss);
    for (const double residual : trial.residuals(probes, workers)) loss += soft_loss(residual, scale);
  }
  return candidates[std::ranges::min_element(losses) - losses.begin()];
}

}  // namespace

std::shared_ptr<const Library> infer_library(const Model& model, const std::vector<Observation>& observations,
                                             double scale, const Workers& workers) {
  scale = std::clamp(scale, least_inference_scale, largest_inference_scale);
  const Installation& installation = model.library()->installation();
  KnownLibraries known{.base = Library::load(std::string(base_of_inferred_rules), installation)};
  for (const std::string& name : shipped_mpi_libraries(installation))
    known.shipped.push_back(Library::load(name, installation));
  for (const std::string_view preferred : {base_of_inferred_rules, default_library, typical_library})
    std::ranges::stable_partition(known.shipped, [&](const Library& one) { return one.name() == preferred; });
  Setting source = model.library()->source();
  source.assign("rules.barrier", infer_barrier(model, known, observations, scale, workers));
  Inference found = infer_rules(model.with(std::make_shared<const Library>(source, "inferred", installation)), known,
                                observations, scale, inference_budget, workers);
  if (found.shipped_loss <= shipped_loss_factor * found.loss + shipped_loss_allowance)
    return std::make_shared<const Library>(*found.best_shipped);
  found.rules.assign("rules.barrier", source.at("rules").at("barrier"));
  // The values were fitted with this transport, so none of the base's may show through.
  Setting whole = Library(found.rules, "inferred", installation).source();
  whole.remove("transport");
  if (const Setting* transport = source.find("transport")) whole.assign("transport", *transport);
  return std::make_shared<const Library>(whole, "inferred", installation);
}

}  // namespace collsim
