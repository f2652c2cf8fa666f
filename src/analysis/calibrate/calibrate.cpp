#include "analysis/calibrate/calibrate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "analysis/calibrate/stored_measurements.hpp"
#include "core/quantity.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"
#include "platform/platform_file.hpp"

namespace collsim {
namespace {

// Budgets are in estimated effort, not time on a clock, so that the result is the same on every computer.
/// For one simulation of a sample of the rows. The fit makes a few hundred of those.
constexpr Seconds fit_budget{0.1125};
/// Where that buys fewer rows than this, it is raised: a few large runs are all that some users have.
constexpr std::size_t fewest_probes = 30;
constexpr Seconds raised_fit_budget = 12.0 * fit_budget;
/// The scatter of measurements hides what a longer replay would add.
constexpr Replay replay_for_fit{.most_calls = 6};
/// These are spent a few times in all, on the large runs that show congestion.
constexpr Seconds taper_budget = 6.0 * fit_budget;
constexpr Seconds uplink_budget = 16.0 * fit_budget;

// For the forecast, as seen on the machines of docs/accuracy.md.
constexpr double simulations_of_fit = 180;
constexpr double candidates_inferred = 20;
constexpr Seconds usual_inference_time{14};

/// A fit stops sooner once it has converged.
constexpr int passes_per_fit = 4;

/// The topology changes every larger prediction, so another is adopted only if it saves more loss than jitter or one
/// odd row could: this share, and this amount.
constexpr double least_topology_gain = 0.15;
constexpr double least_absolute_gain = 1;
/// A time that is shorter by this factor than with a perfect adapter is no error of the software costs.
constexpr double beyond_one_adapter = 1.25;

/// From this size on, a message's time is nearly all transfer.
constexpr Bytes bandwidth_bound_from = 256 * KiB;
/// The library or the starting platform gives these, so they are always held.
constexpr std::array<std::string_view, 2> eager_limit_keys{"messages.intra_node.eager_below",
                                                           "messages.inter_node.eager_below"};

/// A row loads an uplink if its log time grows by that much (of a possible 0.36) when uplinks keep this share of their
/// rate.
constexpr double uplink_sensitivity = 0.2;
constexpr double slowed_uplink_share = 0.7;
/// One such row could be jitter.
constexpr int fewest_sensitive_rows = 2;

/// A part of the topology that is chosen among a few values, if the start does not state it.
struct TopologyUnknown {
  std::string_view key;
  std::vector<std::string> values;
  std::string_view caveat;
};
const TopologyUnknown adapter_count{"fabric.adapters", {"2", "4"}, "Faster links would have the same effect"};
const TopologyUnknown taper{
    "fabric.oversubscription", {"2", "3", "5"}, "Other jobs' traffic would have the same effect"};

enum class Runs : std::uint8_t { OfKnownAlgorithms, All };

/// A lone message fills a cable too, but shows nothing of congestion.
bool can_show_congestion(const Observation& observation) {
  return observation.experiment.spans_switches && observation.experiment.nodes > 2;
}

class Calibrator {
 public:
  Calibrator(const Evidence& evidence, const CalibrateOptions& options)
      : evidence_(evidence),
        options_(options),
        workers_(options.runs.simulation.workers),
        model_(evidence.platform,
               std::make_shared<const Library>(Library::load(evidence.library.value_or(std::string(default_library)),
                                                             evidence.platform.installation))),
        fit_(free_parameters(), workers_) {}

  /// Values and algorithms each depend on the other, so they are fitted in turns.
  CalibratedPlatform run() {
    using Stage = std::pair<std::string_view, void (Calibrator::*)()>;
    const std::vector<Stage> stages{{"counting adapters", &Calibrator::choose_adapters},
                                    {"fitting runs of known algorithms", &Calibrator::fit_known_runs},
                                    {"inferring algorithms", &Calibrator::infer_algorithms},
                                    {"choosing the oversubscription", &Calibrator::choose_oversubscription},
                                    {"fitting all runs", &Calibrator::fit_all_runs},

                                    {"inferring algorithms again", &Calibrator::infer_algorithms},
                                    {"refining the fit", &Calibrator::fit_all_runs},
                                    {"estimating uncertainties", &Calibrator::estimate_uncertainties},
                                    {"fitting corrections", &Calibrator::correct}};
    const Forecast expected = forecast();
    const auto report = [&](std::size_t done, std::string_view activity) {
      const double share = static_cast<double>(done) / static_cast<double>(stages.size());
      if (workers_.on_progress)
        workers_.on_progress(
            {.done = done, .total = stages.size(), .share_of_work = share, .activity = activity, .forecast = expected});
    };
    for (std::size_t done = 0; const auto& [name, stage] : stages) {
      report(done++, name);
      (this->*stage)();
    }
    report(stages.size(), stages.back().first);
    return std::move(result_);
  }

 private:
  /// Small data costs by its own effort, and large data by the budgets.
  [[nodiscard]] Forecast forecast() const {
    Seconds once;
    for (const Observation& observation : evidence_.observations)
      once += model_.probe(observation, sampled_rounds).effort;
    const Seconds fitting = simulations_of_fit * std::min(once, fit_budget);
    const Seconds inferring =
        evidence_.library ? Seconds(0) : std::min(usual_inference_time, candidates_inferred * once);
    return {.wall_time = (fitting + inferring + once) / static_cast<double>(workers_.jobs),
            .advice = evidence_.library ? "" : "With --library it is quicker."};
  }

  [[nodiscard]] const Machine& machine() const {
    return *model_.site_for(evidence_.observations.front().experiment).machine;
  }
  [[nodiscard]] bool is_held(std::string_view key) const { return contains(options_.held, key); }

  [[nodiscard]] bool is_observed(const Parameter& parameter) const {
    // Slow uplinks can only be told from slow adapters if some run may have done without them.
    const auto stays_on_a_switch = [](const Observation& observation) {
      return observation.experiment.nodes > 1 && !observation.experiment.spans_switches;
    };
    if (parameter.fitting().affects == Fitting::Affects::Uplinks &&
        std::ranges::none_of(evidence_.observations, stays_on_a_switch))
      return false;
    return std::ranges::any_of(evidence_.observations, [&](const Observation& observation) {
      return parameter.affects(observation.experiment);
    });
  }

  [[nodiscard]] std::vector<Parameter> free_parameters() const {
    std::vector<Parameter> parameters = parameters_of(evidence_.platform, machine());
    std::vector<std::string> keys(eager_limit_keys.begin(), eager_limit_keys.end());
    keys.insert(keys.end(), {std::string(adapter_count.key), std::string(taper.key)});
    for (const Parameter& parameter : parameters) keys.emplace_back(parameter.key());
    for (const std::string& key : options_.held) {
      if (!contains(keys, key))
        throw InputError("--hold: calibration does not change {}. {}", quote(key), suggest(key, keys));
    }
    // A cache needs both of its keys.
    const bool goes_without_cache = evidence_.platform.node.memory_system().cache == no_bytes &&
                                    (is_held("node.cache") || is_held("node.cache_bandwidth"));
    std::erase_if(parameters, [&](const Parameter& parameter) {
      return is_held(parameter.key()) || !is_observed(parameter) ||
             (goes_without_cache && parameter.key().starts_with("node.cache"));
    });
    return parameters;
  }

  /// As many of the observations as the fit can afford.
  [[nodiscard]] std::vector<Probe> probes(Runs runs) const {
    std::vector<Probe> all;
    for (const Observation& observation : evidence_.observations) {
      if (runs == Runs::All || observation.experiment.forced || evidence_.library)
        all.push_back(model_.probe(observation, sampled_rounds));
    }
    all = model_.shortened(std::move(all), replay_for_fit);
    std::vector<Probe> kept = affordable(all, fit_budget);
    return kept.size() >= std::min(all.size(), fewest_probes) ? kept : affordable(all, raised_fit_budget);
  }

  [[nodiscard]] double loss_with(const std::vector<Override>& changes, const std::vector<Probe>& probes) const {
    return sum_of(fit_.applied_to(model_.with(changes)).residuals(probes, workers_),
                  [&](const double residual) { return soft_loss(residual, fit_.scale()); });
  }

  void choose_topology(const TopologyUnknown& unknown, const std::vector<Probe>& probes) {
    const Platform& start = evidence_.platform;
    const std::string key(unknown.key);
    if (probes.empty() || !start.fabric.is_fat_tree() || start.origins.has(key) || is_held(key)) return;
    double least = (1 - least_topology_gain) * loss_with({}, probes) - least_absolute_gain;
    std::string value;
    for (const std::string& candidate : unknown.values) {
      try {
        const double loss = loss_with({{key, text_setting(candidate)}}, probes);
        if (loss >= least) continue;
        least = loss;
        value = candidate;
      } catch (const InputError&) {
        // The start's other keys rule this value out.
        continue;
      }
    }
    if (value.empty()) return;
    model_ = model_.with({{key, text_setting(value)}});
    topology_.push_back({.key = key,
                         .start = "1",
                         .value = value,
                         .origin = Estimate::Origin::Estimated,
                         .uncertainty = std::numbers::ln2});
    result_.warnings.push_back(
        fmt::format("The measurements fit {}={} clearly better than 1. {}, so set the real value if you know it.", key,
                    value, unknown.caveat));
  }

  /// Only a run that is faster than one adapter allows can speak for more.
  void choose_adapters() {
    if (!machine().ranks_share_links()) return;
    std::vector<Probe> between_nodes = probes(Runs::OfKnownAlgorithms);
    std::erase_if(between_nodes, [](const Probe& probe) {
      return probe.observation->experiment.nodes == 1 || probe.observation->bytes < bandwidth_bound_from;
    });
    const Model at_full_rate = model_.with({{"node.adapter_efficiency", text_setting("100%")}});
    const auto is_far_faster = [](double residual) { return residual < -std::log(beyond_one_adapter); };
    if (std::ranges::count_if(at_full_rate.residuals(between_nodes, workers_), is_far_faster) >= fewest_sensitive_rows)
      choose_topology(adapter_count, between_nodes);
  }

  void choose_oversubscription() {
    std::vector<Probe> across_leaves;
    for (const Observation& observation : evidence_.observations) {
      if (can_show_congestion(observation)) across_leaves.push_back(model_.probe(observation, 2 * sampled_rounds));
    }
    choose_topology(taper, affordable(model_.shortened(across_leaves, replay_for_fit), taper_budget));
  }

  void fit_known_runs() {
    // Runs that can load uplinks wait for the oversubscription, or the values would stand in for it.
    std::vector<Probe> first = probes(Runs::OfKnownAlgorithms);
    const auto can_load_uplinks = [](const Probe& probe) { return can_show_congestion(*probe.observation); };
    if (!std::ranges::all_of(first, can_load_uplinks)) std::erase_if(first, can_load_uplinks);
    fit_.improve(model_, first, passes_per_fit);
  }

  void infer_algorithms() {
    const auto is_forced = [](const Observation& observation) { return observation.experiment.forced.has_value(); };
    if (evidence_.library || std::ranges::all_of(evidence_.observations, is_forced)) return;
    model_ = model_.with(infer_library(fit_.applied_to(model_), evidence_.observations, fit_.scale(), workers_));
  }

  void fit_all_runs() { fit_.improve(model_, probes(Runs::All), passes_per_fit); }

  void estimate_uncertainties() {
    result_.estimates = fit_.conclude(model_, probes(Runs::All));
    result_.estimates.insert(result_.estimates.begin(), topology_.begin(), topology_.end());
    const Setting stated = to_setting(evidence_.platform);
    for (const Parameter& parameter : parameters_of(evidence_.platform, machine())) {
      const Setting* value = stated.find_dotted(parameter.key());
      if (value != nullptr && !contains(result_.estimates, parameter.key(), &Estimate::key))
        result_.estimates.push_back({.key = parameter.key(),
                                     .start = value->text,
                                     .value = value->text,
                                     .origin = Estimate::Origin::Assumed,
                                     .uncertainty = parameter.prior_deviation()});
    }
  }

  /// Whether some run that surely crossed switches would be slower if their cables were.
  [[nodiscard]] bool loaded_uplinks(const Model& model, std::vector<Probe> probes) const {
    std::erase_if(probes, [](const Probe& probe) { return !probe.observation->experiment.spans_switches; });
    probes = affordable(probes, uplink_budget);
    const std::vector<double> usual = model.residuals(probes, workers_);
    const std::string slower =
        fmt::format("{}", std::max(0.001, slowed_uplink_share * model.platform().fabric.efficiency));
    const std::vector<double> slowed =
        model.with({{"fabric.efficiency", text_setting(slower)}}).residuals(probes, workers_);
    int sensitive = 0;
    for (std::size_t nth = 0; nth < probes.size(); ++nth) {
      if (can_show_congestion(*probes[nth].observation) && usual[nth] - slowed[nth] > uplink_sensitivity) ++sensitive;
    }
    return sensitive >= fewest_sensitive_rows;
  }

  /// Fits corrections to what the model leaves, and writes them and the values into the platform.
  void correct() {
    const Model model = fit_.applied_to(model_);
    int ranks_per_node = 0;
    for (const Observation& observation : evidence_.observations) {
      if (!traits(observation.experiment.collective).two_ranks)
        ranks_per_node = std::max(ranks_per_node, observation.experiment.layout.ranks_per_node);
    }
    const auto ranks_of = [](const Observation& observation) { return observation.experiment.layout.ranks; };
    Calibration calibration{.method = std::ranges::max(evidence_.observations, {}, ranks_of).experiment.method,
                            .library = model.library()->source(),
                            .library_is_inferred = !evidence_.library,
                            .loaded_uplinks = loaded_uplinks(model, model.whole_probes(evidence_.observations))};
    result_.rows = learn_corrections(model, evidence_.observations, calibration,
                                     {.jobs = workers_.jobs, .monitor = workers_.monitor});
    if (const std::ptrdiff_t left_out = std::ssize(evidence_.observations) - std::ssize(result_.rows); left_out > 0)
      result_.warnings.push_back(
          fmt::format("{} would take too long to simulate, and were left out.", counted(left_out, "measurement")));

    result_.start_name = evidence_.platform.name;
    const std::string description =
        fmt::format("{}, fitted to {}", result_.start_name, counted(std::ssize(result_.rows), "measurement"));
    std::vector<Override> additions{{"name", text_setting(options_.name)}, {"description", text_setting(description)}};
    if (ranks_per_node > 0) additions.push_back({"placement.ppn", text_setting(std::to_string(ranks_per_node))});
    const Model named = model.with(additions);
    result_.platform =
        named.with({{"calibration", calibration_section(calibration, result_.rows, named.platform())}}).platform();
    result_.library = model.library();
    result_.library_is_inferred = !evidence_.library;
    result_.loaded_uplinks = calibration.loaded_uplinks;
  }

  const Evidence& evidence_;
  const CalibrateOptions& options_;
  Workers workers_;
  /// With the choices made so far, but the starting values.
  Model model_;
  ParameterFit fit_;
  std::vector<Estimate> topology_;
  CalibratedPlatform result_;
};

}  // namespace

CalibratedPlatform calibrate(const std::vector<MeasuredTable>& tables, const CalibrateOptions& options) {
  ValidateOptions runs = options.runs;
  runs.platform.calibration.reset();
  runs.platform.as_calibrated.reset();
  runs.simulation.approximate = true;
  const Evidence evidence = gather_evidence(tables, runs);
  CalibratedPlatform result = Calibrator(evidence, options).run();
  result.assumptions = evidence.assumptions;
  append(result.warnings, evidence.skipped);
  check_fit(result);
  recommend_measurement(result);
  return result;
}

double median_error(const std::vector<FittedRow>& rows, double FittedRow::* residual) {
  return median(mapped(rows, [&](const FittedRow& row) { return std::abs(std::expm1(-(row.*residual))); }));
}

}  // namespace collsim
