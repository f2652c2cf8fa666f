#include "analysis/sweep/plan.hpp"

#include <algorithm>
#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/nil_generator.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "analysis/study.hpp"
#include "analysis/sweep/axes.hpp"
#include "collectives/registry.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "platform/fabric/network.hpp"
#include "platform/platform_file.hpp"
#include "programs/job.hpp"
#include "programs/schedule/scheduled_program.hpp"
#include "programs/training/training.hpp"
#include "simulation/effort.hpp"
#include "simulation/model_version.hpp"

namespace collsim {
namespace {

constexpr int most_seeds = 10'000;
/// With the stated platform they make nine samples, whose extremes span 80% on average.
constexpr int usual_draws = 8;
constexpr int most_draws = 1000;

/// A sweep of more variants maps a space, and gets no draws unless it asks for them.
constexpr std::size_t most_variants_drawn = 64;

/// A number stands for the seeds from 1 to that.
std::vector<Setting> read_seeds(const Setting* seeds) {
  std::vector<Setting> values;
  if (seeds == nullptr) return values;
  if (seeds->kind == Setting::Kind::List) return seeds->children;
  for (int seed = 1; seed <= seeds->as_count(1, most_seeds); ++seed)
    values.emplace_back(*seeds).text = std::to_string(seed);
  return values;
}

std::string digest_of(const std::string& text) {
  return to_string(boost::uuids::name_generator_sha1(boost::uuids::nil_uuid())(text));
}

/// A text that no other setting has. It is far quicker to make than YAML.
std::string spelt_out(const Setting& setting) {
  std::string text = fmt::format("{}:{}{}:{}{}:", setting.key.size(), setting.key, setting.text.size(), setting.text,
                                 setting.children.size());
  for (const Setting& child : setting.children) text += spelt_out(child);
  return text;
}

/// A stored run does not hold for an algorithm of the user's, whose code may have changed since.
std::string registrations_in(std::string_view text) {
  std::string all;
  for (const Algorithm* own : registered_in(text)) all += fmt::format(" {}", own->registration);
  return all;
}

class SweepPlanner {
 public:
  SweepPlanner(const Installation& installation, const std::string& file, const Setting& flags,
               const std::vector<Override>& overrides, std::shared_ptr<FileCache> cache)
      : installation_(installation), file_(file), flags_(flags), overrides_(overrides), cache_(std::move(cache)) {
    const Setting& settings = cache_->yaml(installation.scenarios().find(file));
    axes_ = read_axes(settings, work_);
    seeds_ = read_seeds(settings.find("seeds"));
    plan_.stated = stated_scenario(installation, file, flags, overrides, *cache_);
    if (const Setting* training = plan_.stated.find("training"); training != nullptr && has_auto_degrees(*training)) {
      axes_.push_back(layout_axis(*training, read_scenario(installation, file, flags, overrides, work_, cache_).ranks));
      plan_.ranks_layouts = true;
    }
    for (const SweepAxis& axis : axes_) {
      for (const SweepAxis::Value& value : axis.values) {
        for (const Override& change : key_by_key(value.changes)) {
          if ((flags.find_dotted(change.key) != nullptr && !(plan_.ranks_layouts && &axis == &axes_.back())) ||
              contains(overrides, change.key, &Override::key))
            change.value.fail("a flag sets this too, which would make all variants the same");
        }
      }
      plan_.axes.push_back(axis.key);
      plan_.variants *= axis.values.size();
      require_within_limit(plan_.variants);
    }
    if (contains(overrides, "seed", &Override::key)) seeds_.clear();

    plan_.stated.read("within", plan_.within, parse_fraction);

    if (const Setting* draws = plan_.stated.find("draws")) draws_ = draws->as_count(0, most_draws);
  }

  SweepPlan plan() {
    for (std::size_t variant = 0; variant < plan_.variants; ++variant) add_variant(variant);
    if (plan_.lines.empty())
      throw InputError("nothing fits. {} Give more ranks, a higher 'zero', or more to 'recompute'", filter_.note());
    if (!filter_.note().empty()) plan_.notes.push_back(plan_.caveats.emplace_back(filter_.note()));
    for (const auto& [key, refusal] : unused_keys_) {
      if (!used_keys_.contains(key)) throw InputError("{}", refusal);
    }
    for (SweepRun& run : plan_.runs)
      run.key = fmt::format("{}-{}", model_version, digest_of(run.key + (plan_.keeps_placement ? " in place" : "")));
    const auto has_cost = [](const SweepLine& line) { return line.inventory.cost.has_value(); };
    if (plan_.within && !std::ranges::all_of(plan_.lines, has_cost))
      plan_.stated.at("within").fail(
          "the cheapest variant can only be found with prices, as in --set prices.switch=20000");
    std::ranges::stable_sort(plan_.lines, {}, &SweepLine::point);
    return std::move(plan_);
  }

 private:
  using Point = std::tuple<Collective, int, Bytes, int, std::string>;

  /// One variant under one seed, while its runs are being added.
  struct Variant {
    const Scenario& scenario;
    std::string platform_digest;
    SweepLine line;
    std::size_t next_line = 0;
    /// Whether it has several algorithms for one call.
    bool compares = false;
  };

  static void require_within_limit(std::size_t runs) {
    if (runs > max_rows) throw InputError("this sweep has more than the limit of {} runs; list fewer values", max_rows);
  }

  [[nodiscard]] bool sweeps(std::string_view key) const { return contains(axes_, key, &SweepAxis::key); }

  /// A platform without ranges makes no claim about how sure it is.
  int draws_for(const Scenario& scenario) {
    if (!draws_)
      draws_ = scenario.platform.ranges && plan_.variants > 1 && plan_.variants <= most_variants_drawn &&
                       !plan_.ranks_layouts
                   ? usual_draws
                   : 0;
    return scenario.engine == Engine::Hockney ? 0 : *draws_;
  }

  /// A key is refused if no variant uses it. To a formula, the cluster's size and the hosts only give a rank count.
  void note_use_of_keys(const Scenario& scenario, const std::vector<Override>& values) {
    const PlatformUse use = scenario.use();
    for (const Override& change : scenario.platform.overrides) {
      const bool varies_placement = (change.key == "fabric.nodes" || change.key == "placement.hosts") &&
                                    contains(values, change.key, &Override::key);
      if (const std::optional<std::string_view> cause =
              why_unused(varies_placement ? "placement.policy" : change.key, scenario.platform, use)) {
        unused_keys_.try_emplace(change.key, fmt::format("{}: {}", change.value.place(), *cause));
      } else {
        used_keys_.insert(change.key);
      }
    }
  }

  /// The last axis changes fastest.
  void add_variant(std::size_t number) {
    std::vector<Override> values = work_;
    SweepLine line{.values = std::vector<std::string>(axes_.size()), .variant = number, .is_baseline = true};
    for (std::size_t nth = axes_.size(); nth-- > 0; number /= axes_[nth].values.size()) {
      const std::size_t chosen = number % axes_[nth].values.size();
      const SweepAxis::Value& value = axes_[nth].values[chosen];
      values.insert(values.begin(), value.changes.begin(), value.changes.end());
      line.values[nth] = value.label;
      line.is_baseline = line.is_baseline && chosen == axes_[nth].baseline;
    }
    try {
      Scenario scenario = read_scenario(installation_, file_, flags_, overrides_, values, cache_);
      note_use_of_keys(scenario, values);
      filter_.apply(scenario, join(line.values, ", "), plan_.ranks_layouts);
      if (scenario.is_training && scenario.ranks.empty()) return;
      plan_.keeps_placement = plan_.keeps_placement || scenario.platform.faults.names_parts();
      const std::size_t first_line = plan_.lines.size();
      if (seeds_.empty() || !scenario.is_random()) add_scenario(scenario, line, first_line);
      for (std::size_t nth = 0; nth < seeds_.size() && scenario.is_random(); ++nth) {
        Scenario seeded = scenario;
        seeded.platform.seed = seeds_[nth].as_count(0, std::numeric_limits<int>::max());
        add_scenario(std::move(seeded), line, first_line);
      }
    } catch (const InputError& error) {
      if (axes_.empty()) throw;
      throw InputError("{} (in the variant {})", error.what(), printable(join(line.values, ", ")));
    }
  }

  void add_scenario(Scenario scenario, SweepLine line, std::size_t first_line) {
    if (scenario.engine == Engine::Auto) scenario.engine = Engine::Flow;
    // Prices change no time, so they stay out of the runs' keys and can be edited freely.
    const Prices prices = std::exchange(scenario.platform.prices, {});
    Variant variant{.scenario = scenario,
                    .platform_digest = digest_of(spelt_out(to_setting(scenario.platform))),
                    .line = std::move(line),
                    .next_line = first_line};
    scenario.platform.prices = prices;
    const Study study = plan_study(scenario);
    for (const std::string& note : study.notes) add_once(plan_.notes, note);
    for (const std::string& note : scenario.platform.notes) add_once(plan_.notes, note);
    for (const std::string& caveat : study.caveats) add_once(plan_.caveats, caveat);
    variant.compares = study.compares;
    for (const StudyRow& row : study.rows) {
      const Job& job = row.prediction.job;
      variant.line.requested = row.requested();
      add_run(variant, job,
              job.is_loop() ? SweepRun{.operation = job.loop().operation, .choice = job.loop().choice} : SweepRun());
    }
    plan_.scenarios.push_back(std::move(scenario));
  }

  std::string key_of(const Job& job, const Variant& variant, int draws) {
    const Scenario& scenario = variant.scenario;
    std::string& library = library_digests_[job.program->library];
    if (library.empty()) {
      const std::string rules = spelt_out(job.program->library->source());
      library = digest_of(rules + registrations_in(rules));
    }
    const Layout& layout = job.machine->layout();
    std::string text = fmt::format("{} {} {} {} {} {} {} {}", draws, to_string(scenario.engine), scenario.approximate,
                                   variant.platform_digest, library, layout.ranks, layout.ranks_per_node,
                                   nlohmann::json{program_to_json(job), other_jobs_to_json(layout)}.dump(
                                       -1, ' ', false, nlohmann::json::error_handler_t::replace));
    text += registrations_in(text);
    if (scenario.has_spread()) text += " also balanced";
    const HockneyModel model = scenario.hockney.applied_to(*job.machine);
    for (const HockneyLine& line : model.lines)
      text +=
          fmt::format(" {} {} {} {}", line.from.value(), line.alpha.value(), line.beta.value(), model.gamma.value());
    return digest_of(text);
  }

  /// The first seed of a variant makes its lines, and the others add their runs to those.
  void add_run(Variant& variant, const Job& job, SweepRun run) {
    const Layout& layout = job.machine->layout();
    if (!plan_.library) plan_.library = job.program->library;
    if (is_sized_to_job(*job.machine)) {
      const std::string note = fmt::format(
          "This {} has only the job's nodes. A larger one has fewer links between the same switches, "
          "so expect it to be slower. Give the cluster's real size as fabric.nodes.",
          topology_names()[index(job.machine->platform().fabric.topology)]);
      if (!contains(plan_.notes, note)) plan_.caveats.insert(plan_.caveats.begin(), plan_.notes.emplace_back(note));
    }
    if (variant.next_line == plan_.lines.size()) {
      const Point point{run.operation.collective, sweeps("counts") ? 0 : layout.ranks,
                        sweeps("counts") ? no_bytes : run.operation.bytes,
                        variant.scenario.ranks_per_node.size() > 1 ? layout.ranks_per_node : 0,
                        variant.compares ? variant.line.requested : ""};
      variant.line.point = points_.try_emplace(point, points_.size()).first->second;
      variant.line.inventory = inventory_of(job.machine->whole_network()->fabric, variant.scenario.platform);
      if (const TrainingFigures* training = training_of(*job.program)) variant.line.training = *training;
      plan_.lines.push_back(variant.line);
      run.draws = draws_for(variant.scenario);
    }
    const auto [known, is_new] = keys_.try_emplace(key_of(job, variant, run.draws), plan_.runs.size());
    if (is_new) {
      run.scenario = plan_.scenarios.size();
      run.layout = layout;
      run.key = known->first;
      const PlannedJob planned = collsim::plan(job, variant.scenario.options({}, false));
      run.work = 1 + planned.work.messages * planned.work.calls;
      run.effort = effort_of(variant.scenario.engine, *job.machine, planned.work);
      const double share_rerun = job.is_loop() ? 1 : std::min(1.0, plan_rerun(planned.job).work.messages / run.work);
      // Finding the bottleneck takes about one more.
      run.simulations = 1 + share_rerun * (run.draws + 1);
      // Other shortcuts may turn out not to hold.
      if (const std::optional<Attempt> attempt =
              schedule_of(*job.program) != nullptr ? choose_attempt(job, planned.work) : std::nullopt) {
        run.work = 0;
        // Playing the stages takes about this long, however short the calls are.
        constexpr Seconds least_time{0.1};
        run.effort.time = least_time + run.effort.time * attempt->share_played;
      }
      if (run.effort.time > longest_) {
        longest_ = run.effort.time;
        plan_.advice = run.draws * share_rerun > 2
                           ? "--draws 0 is several times quicker, but gives a comparison no range."
                           : advice_on_speed(planned, variant.scenario.engine);
      }
      plan_.runs.push_back(std::move(run));
    }
    plan_.lines[variant.next_line++].runs.push_back(known->second);
    require_within_limit(++planned_);
  }

  const Installation& installation_;
  const std::string& file_;
  const Setting& flags_;
  const std::vector<Override>& overrides_;
  std::shared_ptr<FileCache> cache_;
  std::vector<Override> work_;
  std::vector<SweepAxis> axes_;
  LayoutFilter filter_;
  std::optional<int> draws_;
  std::vector<Setting> seeds_;
  std::map<Point, std::size_t> points_;
  std::map<std::string, std::size_t> keys_;

  std::map<std::shared_ptr<const Library>, std::string> library_digests_;
  std::set<std::string> used_keys_;
  /// With the message that refuses each.
  std::map<std::string, std::string> unused_keys_;
  std::size_t planned_ = 0;
  Seconds longest_;
  SweepPlan plan_;
};

}  // namespace

PlannedJob plan_rerun(const Job& job) {
  return plan_sample(job, job.is_loop() ? all_rounds : rounds_to_sample(job.machine->layout().ranks));
}

SweepPlan plan_sweep(const Installation& installation, const std::string& file, const Setting& flags,
                     const std::vector<Override>& overrides, std::shared_ptr<FileCache> cache) {
  return SweepPlanner(installation, file, flags, overrides, std::move(cache)).plan();
}

}  // namespace collsim
