#include "analysis/calibrate/calibrate.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/calibrate/advice.hpp"
#include "analysis/calibrate/rules.hpp"
#include "core/quantity.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"
#include "platform/platform_file.hpp"
#include "simulation/approximation.hpp"

namespace collsim {
namespace {

// Budgets are in estimated effort, not time on a clock, so that the result is the same on every computer.
constexpr Seconds fit_budget{0.45};
constexpr Seconds final_budget{40};

class Calibrator {
 public:
  Calibrator(const Evidence& evidence, const CalibrateOptions& options)
      : evidence_(evidence),
        options_(options),
        workers_(options.runs.simulation.workers),
        model_(evidence.platform,
               std::make_shared<const Library>(Library::load(evidence.library.value_or(std::string(default_library))))),
        fit_(free_parameters(), workers_) {}

  CalibratedPlatform run() {
    const std::vector<std::function<void()>> stages{
        [this] { fit_.improve(model_, probes(true), 4); },
        [this] { choose_eager_limits(probes(true)); },
        [this] { choose_algorithms(); },
        [this] { fit_.improve(model_, probes(false), 3); },
        [this] { choose_eager_limits(probes(false)); },
        [this] { choose_allocation(); },
        [this] { choose_algorithms(); },
        [this] { fit_.improve(model_, probes(false), 5); },
        [this] { polish(); },
        [this] { result_.estimates = fit_.conclude(model_, probes(false)); },
        [this] { finish(); }};
    for (std::size_t done = 0; done <= stages.size(); ++done) {
      if (workers_.on_progress)
        workers_.on_progress(
            {done, stages.size(), static_cast<double>(done) / static_cast<double>(stages.size()), "calibrating"});
      if (done < stages.size()) stages[done]();
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool is_held(std::string_view key) const { return std::ranges::count(options_.held, key) > 0; }

  [[nodiscard]] bool is_observed(const Parameter& parameter) const {
    // Slow uplinks can only be told from slow adapters if some run may have done without them.
    const auto stays_on_a_switch = [](const Observation& observation) {
      return observation.experiment.nodes > 1 && !observation.experiment.spans_switches;
    };
    if (parameter.fitting().affects == Fitting::Affects::Uplinks && std::ranges::none_of(evidence_.observations, stays_on_a_switch))
      return false;
    return std::ranges::any_of(evidence_.observations, [&](const Observation& observation) {
      return parameter.affects(observation.experiment);
    });
  }

  [[nodiscard]] std::vector<Parameter> free_parameters() const {
    std::vector<Parameter> parameters = parameters_of(evidence_.platform);
    std::vector<std::string> keys{"messages.intra_node.eager_below", "messages.inter_node.eager_below"};
    for (const Parameter& parameter : parameters) keys.emplace_back(parameter.key());
    for (const std::string& key : options_.held) {
      if (std::ranges::count(keys, key) == 0)
        throw InputError("--hold: calibration does not change {}. {}", quote(key), suggest(key, keys));
    }
    // A cache needs both of its keys.
    const bool goes_without_cache =
        evidence_.platform.node.cache == no_bytes && (is_held("node.cache") || is_held("node.cache_bandwidth"));
    std::erase_if(parameters, [&](const Parameter& parameter) {
      return is_held(parameter.key()) || !is_observed(parameter) ||
             (goes_without_cache && parameter.key().starts_with("node.cache"));
    });
    return parameters;
  }

  /// As many of the observations as a step of the fit can afford.
  [[nodiscard]] std::vector<Probe> probes(bool only_known_algorithms) const {
    std::vector<Probe> all;
    for (const Observation& observation : evidence_.observations) {
      if (only_known_algorithms && !observation.experiment.forced && !evidence_.library) continue;
      all.push_back(model_.probe(observation, model_.job_for(observation).program.choice, rounds_for(fit_.scale())));
    }
    // A few large runs are all that some users have.
    std::vector<Probe> kept = affordable(all, fit_budget);
    return kept.size() >= std::min<std::size_t>(all.size(), 30) ? kept : affordable(all, 3.0 * fit_budget);
  }

  [[nodiscard]] double loss_with(const std::vector<Override>& changes, const std::vector<Probe>& probes) const {
    double loss = 0;
    for (const double residual : fit_.applied_to(model_.with(changes)).residuals(probes, workers_))
      loss += soft_loss(residual, fit_.scale());
    return loss;
  }

  /// Takes the alternative with the least loss, if that is clearly less than the current one.
  void adopt_best(const std::vector<std::vector<Override>>& alternatives, const std::vector<Probe>& probes) {
    double least = 0.97 * loss_with({}, probes) - 1;
    const std::vector<Override>* best = nullptr;
    for (const std::vector<Override>& alternative : alternatives) {
      const double loss = loss_with(alternative, probes);
      if (loss >= least) continue;
      least = loss;
      best = &alternative;
    }
    if (best != nullptr) model_ = model_.with(*best);
  }

  void choose_eager_limits(const std::vector<Probe>& probes) {
    if (evidence_.library) return;
    for (const std::string key : {"messages.intra_node.eager_below", "messages.inter_node.eager_below"}) {
      std::vector<std::vector<Override>> limits;
      for (Bytes limit = KiB; limit <= 256 * KiB && !is_held(key); limit = 2 * limit)
        limits.push_back({{key, text_setting(format_size_tightly(limit))}});
      adopt_best(limits, probes);
    }
  }

  void choose_algorithms() {
    if (evidence_.library) return;
    model_ = model_.with(infer_library(fit_.applied_to(model_), evidence_.observations, fit_.scale(), workers_));
  }

  /// A wrong algorithm bends the values, and those keep it in place. Precise data is worth a few more turns to get out.
  void polish() {
    for (int turn = 0; turn < 2 && !evidence_.library && fit_.scale() < precise_scale; ++turn) {
      const std::string before = to_yaml(model_.library()->source()) + to_yaml(to_setting(model_.platform()));
      choose_eager_limits(probes(false));
      choose_algorithms();
      if (before == to_yaml(model_.library()->source()) + to_yaml(to_setting(model_.platform()))) return;
      fit_.improve(model_, probes(false), 3);
    }
  }

  /// Schedulers seldom give consecutive nodes, so a loosely packed job is assumed unless the data says otherwise.
  void choose_allocation() {
    if (evidence_.is_simulated || evidence_.platform.origins.has("placement")) return;
    const auto spread = [](const std::string& factor) -> std::vector<Override> {
      return {{"placement.policy", text_setting("scattered")}, {"placement.spread", text_setting(factor)}};
    };
    model_ = model_.with(spread("2"));
    std::vector<Probe> large;
    for (const Observation& observation : evidence_.observations) {
      if (observation.experiment.nodes > 2 && observation.experiment.hosts.empty())
        large.push_back(model_.probe(observation, model_.job_for(observation).program.choice, 2 * rounds_for(1)));
    }
    adopt_best({{{"placement.policy", text_setting("block")}}, spread("4")}, affordable(large, 6.0 * fit_budget));
  }

  /// Whether some run that surely crossed switches would be slower if their cables were.
  [[nodiscard]] bool loaded_uplinks(const Model& model, std::vector<Probe> probes) const {
    std::erase_if(probes, [](const Probe& probe) { return !probe.observation->experiment.spans_switches; });
    probes = affordable(probes, 4.0 * fit_budget);
    const std::vector<double> usual = model.residuals(probes, workers_);
    const std::string slower = fmt::format("{}", std::max(0.001, 0.7 * model.platform().fabric.efficiency));
    const std::vector<double> slowed =
        model.with({{"fabric.efficiency", text_setting(slower)}}).residuals(probes, workers_);
    int sensitive = 0;
    for (std::size_t nth = 0; nth < probes.size(); ++nth) {
      // A lone message fills a cable too, but shows nothing of congestion.
      if (probes[nth].observation->experiment.nodes > 2 && usual[nth] - slowed[nth] > 0.2) ++sensitive;
    }
    return sensitive >= 2;
  }

  void finish() {
    Model model = fit_.applied_to(model_);
    std::vector<Probe> all;
    int ranks_per_node = 0;
    for (const Observation& observation : evidence_.observations) {
      const Layout& layout = observation.experiment.layout;
      all.push_back(
          model.probe(observation, model.job_for(observation).program.choice, rounds_to_sample(layout.ranks)));
      if (!traits(observation.experiment.collective).two_ranks)
        ranks_per_node = std::max(ranks_per_node, layout.ranks_per_node);
    }
    const std::vector<Probe> kept = affordable(all, final_budget);
    if (kept.size() < all.size())
      result_.warnings.push_back(fmt::format("{} would take too long to simulate, and were left out.",
                                             counted(std::ssize(all) - std::ssize(kept), "row")));
    if (kept.empty()) throw InputError("every row would take too long to simulate; calibrate on smaller runs");
    const std::vector<double> residuals = model.residuals(kept, workers_);
    for (std::size_t nth = 0; nth < kept.size(); ++nth) {
      const CollectiveJob job = model.job_for(*kept[nth].observation);
      result_.rows.push_back({*kept[nth].observation, std::string(algorithm_of(job.program.call())),
                              typical_message(job.program.call()), residuals[nth]});
    }
    Calibration calibration{
        std::ranges::max(evidence_.observations, {},
                         [](const Observation& observation) { return observation.experiment.layout.ranks; })
            .experiment.method,
        model.library()->source(), loaded_uplinks(model, all)};
    fit_corrections(result_.rows, calibration);

    const std::string start = evidence_.platform.name;
    std::vector<Override> additions{
        {"name", text_setting(options_.name)},
        {"description",
         text_setting(fmt::format("{}, fitted to {}", start, counted(std::ssize(kept), "measurement")))}};
    if (ranks_per_node > 0) additions.push_back({"placement.ppn", text_setting(std::to_string(ranks_per_node))});
    additions.push_back({"calibration", to_setting(calibration)});
    result_.platform = model.with(additions).platform();
    result_.start_name = start;
    result_.library = model.library();
    result_.library_is_inferred = !evidence_.library;
    result_.loaded_uplinks = calibration.loaded_uplinks;
    const Setting stated = to_setting(evidence_.platform);
    for (const Parameter& parameter : parameters_of(evidence_.platform)) {
      const Setting* value = stated.find_dotted(parameter.key());
      if (value != nullptr && std::ranges::count(result_.estimates, parameter.key(), &Estimate::key) == 0)
        result_.estimates.push_back({std::string(parameter.key()), value->text, value->text, Estimate::Origin::Assumed,
                                     parameter.prior_deviation()});
    }
  }

  const Evidence& evidence_;
  const CalibrateOptions& options_;
  Workers workers_;
  /// With the choices made so far, but the starting values.
  Model model_;
  ParameterFit fit_;
  CalibratedPlatform result_;
};

}  // namespace

CalibratedPlatform calibrate(const std::vector<MeasuredTable>& tables, const CalibrateOptions& options) {
  ValidateOptions runs = options.runs;
  runs.platform.calibration.reset();
  runs.simulation.approximate = true;
  const Evidence evidence = gather_evidence(tables, runs);
  CalibratedPlatform result = Calibrator(evidence, options).run();
  result.assumptions = evidence.assumptions;
  result.warnings.insert(result.warnings.end(), evidence.skipped.begin(), evidence.skipped.end());
  judge(result);
  advise(result);
  return result;
}

double median_error(const std::vector<FittedRow>& rows, double FittedRow::* residual) {
  std::vector<double> errors(rows.size());
  std::ranges::transform(rows, errors.begin(),
                         [&](const FittedRow& row) { return std::abs(std::expm1(-(row.*residual))); });
  return median(errors);
}

}  // namespace collsim
