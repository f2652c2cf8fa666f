#include "analysis/scenario.hpp"

#include "analysis/calibrate/stored_measurements.hpp"
#include "analysis/fit/fit.hpp"
#include "analysis/validate/setup.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "platform/placement/allocation.hpp"
#include "platform/platform_file.hpp"
#include "prediction/job_factory.hpp"
#include "programs/kineto/trace.hpp"
#include "programs/recording/recorded_program.hpp"
#include "programs/recording/recording.hpp"
#include "programs/schedule/scheduled_program.hpp"
#include "programs/training/costs.hpp"
#include "programs/workload/workload.hpp"

namespace collsim {
namespace {

constexpr int scenario_format_version = 1;

constexpr std::array<std::string_view, 12> keys_of_one_collective{
    "collective",     "algorithm", "segment", "radix", "fanout", "window",
    "allow_fallback", "sizes",     "counts",  "root",  "method", "reduce_scatter_size"};

constexpr std::array<std::string_view, 5> keys_of_a_sweep{"sweep", "seeds", "baseline", "draws", "within"};

template <typename Value, typename Parser>
std::vector<Value> parse_lists(const Setting* setting, Parser parser) {
  std::vector<Value> values;
  for (const Setting* item : setting != nullptr ? setting->items() : std::vector<const Setting*>()) {
    for (const Value value : item->as(parser)) values.push_back(value);
  }
  return values;
}

void collect_overrides(const Setting& section, const std::string& prefix, std::vector<Override>& into) {
  if (section.kind != Setting::Kind::Map)
    section.fail("expected platform keys and their values, such as 'fabric.nodes: 64'");
  for (const Setting& entry : section.children) {
    if (entry.kind == Setting::Kind::Map) {
      collect_overrides(entry, prefix + entry.key + ".", into);
    } else {
      into.push_back({prefix + entry.key, entry});
    }
  }
}

void check_counts(const Setting& settings, const Scenario& scenario) {
  const Setting& counts = settings.at("counts");
  if (const Setting* sizes = settings.find("sizes"))
    sizes->fail("'counts' gives the sizes already; leave one of them out");
  if (std::ranges::any_of(scenario.ranks, [&](int ranks) { return ranks != scenario.counts->ranks(); })) {
    counts.fail(fmt::format("there are {} sizes, so 'ranks' must be that or be left out", scenario.counts->ranks()));
  }
}

bool names_replay(const std::filesystem::path& path) {
  return names_recording(path) || !kineto::traces_at(path).empty();
}

/// Files that a scenario names are relative to it, and those that flags name to the working folder.
class Sources {
 public:
  Sources(const Shipped& scenarios, const std::optional<std::string>& file, const Setting& flags,
          const std::optional<std::vector<Override>>& variant, FileCache& cache)
      : flags_(flags) {
    settings.origin = "run";
    if (file && names_replay(scenarios.find(*file))) {
      if (const Setting* other = flags.find("workload")) other->fail("the recording is the workload already");
      settings.assign("workload", flag_setting(printable(*file), *file));
    } else if (file) {
      read_file(scenarios.find(*file), variant.has_value(), cache);
    }
    if (const Setting* set = settings.find("set")) changes = dotted_entries(*set);
    for (const Override& value : variant.value_or(std::vector<Override>())) {
      if (contains(scenario_keys(), value.key) || value.key == "other_jobs") {
        settings.assign(value.key, value.value);
      } else if (!value.key.starts_with("training.")) {
        changes.push_back(value);
      }
    }
    if (flags.find("workload") != nullptr || flags.find("collective") != nullptr) settings.remove("training");
    for (const Setting& flag : flags.children) settings.merge(flag.key, flag);
    for (const Override& value : variant.value_or(std::vector<Override>())) {
      if (value.key.starts_with("training.")) settings.merge(value.key, value.value);
    }
    take_named_training(scenarios, cache);
    if (flags.find("sizes") != nullptr && flags.find("counts") == nullptr) settings.remove("counts");
    if (flags.find("counts") != nullptr && flags.find("sizes") == nullptr) settings.remove("sizes");
    for (const std::string_view key : keys_of_one_collective) {
      if ((flags.find("workload") != nullptr || flags.find("training") != nullptr) && flags.find(key) == nullptr)
        settings.remove(key);
    }
  }

  [[nodiscard]] bool is_flag(std::string_view key) const { return flags_.find(key) != nullptr; }
  [[nodiscard]] std::filesystem::path base_of(std::string_view key) const { return is_flag(key) ? "" : folder_; }

  [[nodiscard]] std::string locate(std::string_view key, const Shipped& shipped, std::string_view fallback) {
    const Setting* name = settings.find(key);
    if (name == nullptr) return std::string(fallback);
    files.push_back(name->as([&](const std::string& text) { return shipped.find(text, base_of(key)); }));
    return files.back().string();
  }

  /// A name stands for the steps of that scenario. That of a recording becomes its path.
  [[nodiscard]] Setting steps_of(const Setting& steps, const std::filesystem::path& base, const Shipped& scenarios,
                                 FileCache& cache) {
    if (steps.kind != Setting::Kind::Text) return steps;
    const std::filesystem::path path = steps.as([&](const std::string& name) { return scenarios.find(name, base); });
    if (names_replay(path)) return flag_setting(steps.place(), path);
    const Setting& other = cache.yaml(files.emplace_back(path));
    other.require_format_version(scenario_format_version);
    if (other.find("workload") == nullptr)
      steps.fail(fmt::format("the scenario {} has no workload", quote(steps.text)));
    return other.at("workload");
  }

  Setting settings;
  /// Of the platform.
  std::vector<Override> changes;
  std::vector<std::filesystem::path> files;

 private:
  void read_file(const std::filesystem::path& path, bool is_for_sweep, FileCache& cache) {
    folder_ = path.parent_path();
    files.push_back(path);
    settings = cache.yaml(path);
    settings.require_format_version(scenario_format_version);
    std::vector<std::string> keys = scenario_keys();
    keys.insert(keys.end(), {"other_jobs", "training", "set", "description", "format_version"});
    append(keys, keys_of_a_sweep);
    settings.allow_keys(keys);
    for (const std::string_view key : keys_of_a_sweep) {
      if (!is_for_sweep && settings.find(key) != nullptr)
        settings.at(key).fail("this scenario is a sweep; run it with 'collsim sweep SCENARIO'");
    }
  }

  /// That of the scenario which `workload` or `training.model` names, under this one's own keys.
  void take_named_training(const Shipped& scenarios, FileCache& cache) {
    const Setting* model = settings.find_dotted("training.model");
    const Setting* name = model != nullptr ? model : settings.find("workload");
    if (name == nullptr || (model == nullptr && name->kind != Setting::Kind::Text)) return;
    const std::filesystem::path base =
        model != nullptr && flags_.find_dotted("training.model") != nullptr ? "" : base_of(name->key);
    const std::filesystem::path path = name->as([&](const std::string& text) { return scenarios.find(text, base); });
    const Setting* section = names_replay(path) ? nullptr : cache.yaml(path).find("training");
    if (section == nullptr && model != nullptr)
      name->fail(fmt::format("the scenario {} has no 'training'", quote(name->text)));
    if (section == nullptr) return;
    files.push_back(path);
    Setting whole;
    whole.assign("training", *section);
    if (const Setting* own = settings.find("training")) whole.merge("training", *own);
    whole.children.front().remove("model");
    if (const Setting* ranks = cache.yaml(path).find("ranks");
        ranks != nullptr && settings.find("ranks") == nullptr && whole.find_dotted("training.data") == nullptr)
      settings.assign("ranks", *ranks);
    if (model == nullptr) settings.remove("workload");
    settings.assign("training", whole.children.front());
  }

  const Setting& flags_;
  std::filesystem::path folder_;
};

std::optional<Setting> read_workload(Sources& sources, const Shipped& scenarios, FileCache& cache) {
  const Setting* training = sources.settings.find("training");
  if (training != nullptr && sources.settings.find("workload") != nullptr)
    training->fail("give either this or a workload");
  const Setting* steps = training != nullptr ? training : sources.settings.find("workload");
  if (steps == nullptr) return std::nullopt;
  for (const std::string_view key : keys_of_one_collective) {
    if (const Setting* other = sources.settings.find(key))
      other->fail("this cannot be used with a workload, whose steps define what is run");
  }
  return training != nullptr ? *training : sources.steps_of(*steps, sources.base_of("workload"), scenarios, cache);
}

/// With the steps of their workloads written out.
std::optional<Setting> stated_other_jobs(Sources& sources, const Shipped& scenarios, FileCache& cache) {
  const Setting* stated = sources.settings.find("other_jobs");
  if (stated == nullptr) return std::nullopt;
  if (stated->kind != Setting::Kind::List)
    stated->fail("expected a list of jobs, such as '- {collective: alltoall, size: 1MiB, ranks: 64}'");
  Setting jobs = *stated;
  for (Setting& job : jobs.children) {
    if (const Setting* steps = job.find("workload"))
      job.assign("workload", sources.steps_of(*steps, sources.base_of("other_jobs"), scenarios, cache));
  }
  return jobs;
}

Setting steps_of_other_job(const Setting& job) {
  if ((job.find("workload") == nullptr) == (job.find("collective") == nullptr))
    job.fail("give either 'collective' and 'size', or 'workload'");
  if (const Setting* steps = job.find("workload")) {
    job.allow_keys({"workload", "hosts", "ranks", "ppn"});
    if (steps->kind == Setting::Kind::Text)
      steps->fail("another job cannot be a recording; 'collsim workload' turns one into steps");
    return *steps;
  }
  Setting steps{.kind = Setting::Kind::List, .path = job.path, .origin = job.origin};
  if (!same_name(job.at("collective").as_text(), "incast")) {
    Setting& call = steps.children.emplace_back(job);
    for (const std::string_view key : {"hosts", "ranks", "ppn"}) call.remove(key);
    return steps;
  }
  job.allow_keys({"collective", "size", "hosts", "ranks", "ppn"});
  for (const bool is_send : {false, true}) {
    Setting& step = steps.children.emplace_back(Setting{.path = job.path, .origin = job.origin});
    step.assign(is_send ? "send" : "receive", job.at("size"));
    step.put("ranks", is_send ? "all" : "0");
    step.put(is_send ? "to" : "from", is_send ? "0" : "all");
  }
  return steps;
}

/// Their workloads are written out already.
std::vector<OtherJob> read_other_jobs(const Setting& list, const Platform& platform, int usual_ranks_per_node) {
  constexpr std::size_t most_other_jobs = 256;
  if (list.children.size() > most_other_jobs)
    list.fail(fmt::format("that is more than the limit of {} jobs", most_other_jobs));
  std::vector<OtherJob> jobs;
  for (const Setting& job : list.children) {
    job.allow_keys({"collective", "size", "algorithm", "workload", "hosts", "ranks", "ppn"});
    OtherJob other{.ranks_per_node = usual_ranks_per_node,
                   .hosts = join(job.texts_at("hosts"), ","),
                   .workload = steps_of_other_job(job)};
    if (const Setting* ppn = job.find("ppn")) other.ranks_per_node = ppn->as_count(1, max_cores);
    if (const Setting* ranks = job.find("ranks")) {
      other.ranks = ranks->as_count(2, max_ranks);
    } else {
      if (other.hosts.empty()) job.fail("give the job's 'hosts', or its 'ranks'");
      other.ranks =
          job.blame([&] { return default_ranks(for_other_job(platform, other.hosts), other.ranks_per_node); });
    }
    jobs.push_back(std::move(other));
  }
  return jobs;
}

/// For a scenario that has its workload and its ranks.
void read_program(Sources& sources, Scenario& scenario) {
  if (const Setting* compute = sources.settings.find("compute"); compute != nullptr && !scenario.workload)
    compute->fail("this scales the computation of a workload or a recording, and a collective has none");
  sources.settings.read("compute", scenario.compute_factor, parse_compute_factor);
  scenario.is_training = sources.settings.find("training") != nullptr;
  if (scenario.is_training && scenario.ranks.empty())
    scenario.ranks = {read_training(sources.settings.at("training"), std::nullopt).ranks()};
  if (scenario.is_training || !scenario.workload || scenario.workload->kind != Setting::Kind::Text) return;
  if (!scenario.traces) scenario.recording = scenario.cache->recording(scenario.workload->text);
  append(sources.files, scenario.traces ? scenario.traces->files : files_of(*scenario.recording));
  // A sweep's own rank counts are for the collective that the recording replaces.
  if (scenario.ranks.empty() || (sources.is_flag("workload") && !sources.is_flag("ranks")))
    scenario.ranks = {scenario.traces ? scenario.traces->ranks() : scenario.recording->ranks()};
}

std::string usual_gpu_platform(const Schedule* traces, const Installation& installation) {
  return traces != nullptr && !traces->device.empty() ? platform_for_gpu(traces->device, installation) : "dgx-h100";
}

HockneyOverrides read_hockney(Sources& sources) {
  HockneyOverrides hockney;
  sources.settings.read("alpha", hockney.alpha, parse_time);
  sources.settings.read("beta", hockney.beta, parse_byte_time);
  sources.settings.read("gamma", hockney.gamma, parse_byte_time);
  if (const Setting* fit = sources.settings.find("fit"))
    hockney.lines = load_fit(sources.files.emplace_back(sources.base_of("fit") / fit->as_text()));
  return hockney;
}

}  // namespace

Job Scenario::workload_job(JobFactory& jobs, const Layout& job_layout) const {
  if (!workload) throw InternalError("the scenario has no workload");
  const Site& site = jobs.site(job_layout, library);
  if (is_training && !platform.has_gpus())
    workload->fail(fmt::format("this needs GPUs, and {} has none. Give a platform such as dgx-h100", platform.name));
  const std::shared_ptr<const Schedule> schedule =
      is_training
          ? std::make_shared<const Schedule>(schedule_of_step(read_training(*workload, job_layout.ranks), platform.gpu))
          : traces;
  Job job{.machine = site.machine,
          .program = schedule    ? AnyProgram(ScheduledProgram(schedule, site.world, site.library))
                     : recording ? AnyProgram(RecordedProgram(recording, site.world, site.library))
                                 : Workload(*workload, site.world, site.library)};
  job.program->compute_factor = compute_factor;
  return job;
}

PlatformUse Scenario::use() const {
  return {.is_on_gpus = platform.has_gpus() && factory().runs_on_gpus(library),
          .is_in_formula = engine == Engine::Hockney};
}

const std::vector<std::string>& scenario_keys() {
  static const std::vector<std::string> keys{"platform",
                                             "library",
                                             "collective",
                                             "algorithm",
                                             "segment",
                                             "radix",
                                             "fanout",
                                             "window",
                                             "allow_fallback",
                                             "ranks",
                                             "ppn",
                                             "sizes",
                                             "counts",
                                             "root",
                                             "method",
                                             "reduce_scatter_size",
                                             "engine",
                                             "alpha",
                                             "beta",
                                             "gamma",
                                             "fit",
                                             "approximate",
                                             "compute",
                                             "workload"};
  return keys;
}

std::vector<Override> dotted_entries(const Setting& section) {
  std::vector<Override> entries;
  collect_overrides(section, "", entries);
  return entries;
}

Setting stated_scenario(const Installation& installation, const std::optional<std::string>& file, const Setting& flags,
                        const std::vector<Override>& overrides, FileCache& cache) {
  Sources sources(installation.scenarios(), file, flags, std::vector<Override>(), cache);
  if (std::optional<Setting> steps = read_workload(sources, installation.scenarios(), cache))
    sources.settings.assign(sources.settings.find("training") != nullptr ? "training" : "workload", std::move(*steps));
  if (std::optional<Setting> jobs = stated_other_jobs(sources, installation.scenarios(), cache))
    sources.settings.assign("other_jobs", std::move(*jobs));
  append(sources.changes, overrides);
  if (!sources.changes.empty()) sources.settings.assign("set", as_section(sources.changes));
  return sources.settings;
}

Scenario read_scenario(const Installation& installation, const std::optional<std::string>& file, const Setting& flags,
                       const std::vector<Override>& overrides, const std::optional<std::vector<Override>>& variant,
                       const std::shared_ptr<FileCache>& cache) {
  Sources sources(installation.scenarios(), file, flags, variant, *cache);
  const Setting& settings = sources.settings;
  std::vector<Override> changes = key_by_key(sources.changes);
  for (auto& [key, value] : changes) {
    if (key == "gpu.model" && value.kind == Setting::Kind::Text)
      value.text =
          value.as([&](const std::string& name) { return installation.gpus().find(name, sources.base_of("set")); });
  }
  append(changes, overrides);

  const std::optional<Setting> workload = read_workload(sources, installation.scenarios(), *cache);
  const bool has_traces =
      workload && workload->kind == Setting::Kind::Text && !kineto::traces_at(workload->text).empty();
  const std::shared_ptr<const Schedule> traces = has_traces ? cache->traces(workload->text) : nullptr;
  const bool needs_gpus = traces || settings.find("training") != nullptr;
  const std::filesystem::path platform = installation.platforms().find(
      sources.locate("platform", installation.platforms(),
                     needs_gpus ? usual_gpu_platform(traces.get(), installation) : std::string(default_platform)));
  Scenario scenario{.platform = open_platform(platform, changes, installation, *cache),
                    .library = sources.locate("library", installation.libraries(), library_of_platform),
                    .workload = workload,
                    .traces = traces,
                    .cache = cache};
  if (!scenario.workload) scenario.method = scenario.factory().usual_method(scenario.library);
  for (const Setting& name : listed(settings.find("collective")))
    scenario.collectives.push_back(name.as(parse_collective));
  if (scenario.collectives.empty() && !scenario.workload)
    settings.fail("name a collective, as in: collsim run --collective allgather --ranks 1024");
  scenario.algorithms = listed(settings.find("algorithm"));
  if (scenario.algorithms.empty()) scenario.algorithms.push_back(flag_setting("--algorithm", "auto"));
  for (const std::string_view name : {"segment", "radix", "fanout", "window"}) {
    if (const Setting* parameter = settings.find(name)) scenario.parameters.push_back(*parameter);
  }
  settings.read("allow_fallback", scenario.allow_fallback, parse_switch);
  scenario.ranks =
      parse_lists<int>(settings.find("ranks"), [](std::string_view text) { return parse_counts(text, max_ranks); });
  read_program(sources, scenario);
  scenario.ranks_per_node =
      parse_lists<int>(settings.find("ppn"), [](std::string_view text) { return parse_counts(text, max_cores); });
  scenario.sizes = parse_lists<Bytes>(settings.find("sizes"), parse_sizes);
  if (const Setting* counts = settings.find("counts")) {
    scenario.counts = read_counts(*counts, scenario.collectives);
    check_counts(settings, scenario);
  }
  if (const Setting* root = settings.find("root")) scenario.root = *root;
  settings.read("method", scenario.method, parse_method);
  scenario.bytes_are_vector = counts_whole_vector(scenario.method);
  settings.read("reduce_scatter_size", scenario.bytes_are_vector, parse_size_meaning);
  settings.read("engine", scenario.engine, parse_engine);
  if (needs_gpus && scenario.engine == Engine::Hockney)
    settings.at("engine").fail("the hockney engine is a formula that sees no pipeline and no overlap; use flow");
  settings.read("approximate", scenario.approximate, parse_switch);
  if (flags.find("approximate") != nullptr && scenario.approximate && scenario.engine == Engine::Hockney)
    flags.at("approximate").fail(formula_has_no_samples);
  if (flags.find("allow_fallback") != nullptr && scenario.use().is_on_gpus)
    flags.at("allow_fallback").fail("NCCL's algorithms suit every rank count, so this has no use");
  scenario.hockney = read_hockney(sources);
  if (const std::optional<Setting> jobs = stated_other_jobs(sources, installation.scenarios(), *cache)) {
    if (scenario.engine == Engine::Hockney && !jobs->children.empty())
      jobs->fail("the hockney engine is a formula that sees no other jobs; use --engine flow");
    scenario.other_jobs = std::make_shared<const std::vector<OtherJob>>(
        read_other_jobs(*jobs, scenario.platform, scenario.factory().usual_ranks_per_node(scenario.library)));
  }
  scenario.files = sources.files;
  append(scenario.files, scenario.platform.files);
  return scenario;
}

}  // namespace collsim
