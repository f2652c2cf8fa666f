#include "collsim/inputs.hpp"

#include <absl/strings/ascii.h>

#include <filesystem>
#include <map>
#include <regex>

#include "analysis/calibrate/stored_measurements.hpp"
#include "analysis/fit/fit.hpp"
#include "analysis/validate/setup.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/quantity.hpp"
#include "core/setting.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"
#include "measurements/measurements.hpp"
#include "measurements/read.hpp"
#include "platform/keys/unused_keys.hpp"
#include "platform/node/node_spec.hpp"
#include "platform/placement/host_list.hpp"
#include "platform/placement/host_nodes.hpp"
#include "platform/placement/placement.hpp"

namespace collsim {
namespace {

constexpr int most_jobs = 4096;

// A typed value as its flag would spell it. The parsers of files and flags then check it, so each limit stands once.
std::string spelt(const std::string& text) { return text; }
std::string spelt(int count) { return std::to_string(count); }
std::string spelt(double factor) { return fmt::format("{}", factor); }
std::string spelt(bool is_on) { return is_on ? "true" : "false"; }
std::string spelt(Bytes size) { return std::to_string(size.value()); }
std::string spelt(Seconds time) { return fmt::format("{}s", time.value()); }
std::string spelt(ByteTime time) { return fmt::format("{}s", time.value()); }

template <typename Value>
std::optional<std::string> spelt(const std::optional<Value>& value) {
  return value ? std::optional(spelt(*value)) : std::nullopt;
}

template <typename Value>
std::optional<std::string> spelt(const std::vector<Value>& values) {
  std::vector<std::string> texts = mapped(values, [&](const Value& value) { return spelt(value); });
  return values.empty() ? std::nullopt : std::optional(join(texts, ","));
}

void require_different(const OutputFile& output, const std::filesystem::path& input) {
  std::error_code missing;
  if (std::filesystem::is_regular_file(output.path, missing) &&
      std::filesystem::equivalent(input == "-" ? "/dev/stdin" : input, output.path, missing)) {
    throw InputError("--{}: {} is an input of this command, and would be lost", output.flag,
                     printable(output.path.string()));
  }
}

}  // namespace

std::optional<int> in_range(std::string flag, std::optional<int> count, int least, int most) {
  return parsed(std::move(flag), spelt(count), [=](std::string_view text) { return parse_count(text, least, most); });
}

std::vector<int> in_range(const std::string& flag, const std::vector<int>& counts, int most) {
  return parsed(flag, spelt(counts), [=](std::string_view text) { return parse_counts(text, most); }).value_or(counts);
}

std::optional<double> in_range(std::string flag, std::optional<double> share) {
  if (share) static_cast<void>(flag_setting(std::move(flag), fmt::format("{}%", 100 * *share)).as(parse_fraction));
  return share;
}

std::vector<Bytes> in_range(const std::string& flag, const std::vector<Bytes>& sizes) {
  return parsed(flag, spelt(sizes), parse_sizes).value_or(sizes);
}

std::optional<Seconds> in_range(std::string flag, std::optional<Seconds> time) {
  return parsed(std::move(flag), spelt(time), parse_time);
}

std::string slurm_plugin(const std::optional<std::string>& name) {
  const auto check = [](const std::string& text) {
    if (!std::ranges::all_of(text, [](unsigned char letter) { return absl::ascii_isalnum(letter) || letter == '_'; }))
      throw InputError("{} is not a name such as pmix or pmi2; 'srun --mpi=list' gives those of your site",
                       quote(text));
    return text;
  };
  return parsed("--mpi", name, check).value_or("");
}

int ranks_per_node_for(const Platform& platform, std::optional<int> ppn) {
  return in_range("--ppn", ppn, 1, max_cores).value_or(platform.usual_ranks_per_node());
}

Setting scenario_settings(const ScenarioRequest& request) {
  Setting settings;
  const auto add = [&](const std::string& key, const std::optional<std::string>& text) {
    std::string flag = "--" + key;
    std::ranges::replace(flag, '_', '-');
    if (text) settings.assign(key, parse_flag_value(flag, *text));
  };
  const SimulationRequest& simulation = request.simulation;
  add("platform", request.platform.name);
  add("library", simulation.library);
  add("collective", spelt(request.collectives));
  add("algorithm", spelt(request.algorithms));
  add("segment", spelt(request.segment));
  add("radix", spelt(request.radix));
  add("fanout", spelt(request.fanout));
  add("window", spelt(request.window));
  add("allow_fallback", spelt(request.allow_fallback));
  add("ranks", spelt(request.ranks));
  add("ppn", spelt(request.ppn));
  add("sizes", spelt(request.sizes));
  add("counts", request.counts);
  add("root", spelt(request.root));
  add("method", simulation.method);
  add("reduce_scatter_size", simulation.reduce_scatter_size);
  add("engine", simulation.engine);
  add("alpha", spelt(simulation.alpha));
  add("beta", spelt(simulation.beta));
  add("gamma", spelt(simulation.gamma));
  add("fit", simulation.fit);
  add("approximate", spelt(simulation.approximate));
  add("workload", request.workload);
  add("compute", spelt(request.compute));
  // A comma separates keys only where another KEY= follows it.
  static const std::regex next_key(R"(,\s*(?=[\w.]+=))");
  for (const std::string& list : request.training) {
    for (std::sregex_token_iterator entry(list.begin(), list.end(), next_key, -1);
         entry != std::sregex_token_iterator(); ++entry) {
      const std::string text = *entry;
      const std::size_t equals = text.find('=');
      if (equals == std::string::npos || equals == 0)
        throw InputError("--training: {} is not KEY=VALUE, such as tensor=8", quote(text));
      const std::string key = text.substr(0, equals);
      if (settings.find("training") == nullptr) settings.assign("training", Setting{.origin = "--training"});
      settings.assign("training." + key, parse_flag_value("--training " + printable(key), text.substr(equals + 1)));
    }
  }
  return settings;
}

Inputs::Inputs(const RequestContext& context) : context_(context), installation_(context.prefix) {
  static_cast<void>(in_range("--jobs", context.jobs, 1, most_jobs));
  workers().monitor.throw_if_cancelled();
  for (const OutputFile& output : context.outputs) add_output(output);
}

Workers Inputs::workers() const {
  return {.jobs = context_.jobs, .on_progress = context_.on_progress, .monitor = {.stop = context_.stop}};
}

void Inputs::note(std::string text, Note::Kind kind) const {
  if (context_.on_note) context_.on_note({.kind = kind, .text = std::move(text)});
}

void Inputs::note_unused_keys(const Platform& platform) const {
  if (const std::optional<std::string> text = note_on_unused_keys(platform)) note(*text, Note::Kind::Warning);
}

std::vector<Override> Inputs::overrides(const PlatformRequest& request) {
  std::vector<Override> changes = mapped(request.set, parse_override);
  changes = key_by_key(changes);
  if (request.hosts && request.hostfile) throw InputError("--hosts and --hostfile both name the job's nodes; give one");
  const auto add = [&](const std::string& key, const std::string& flag, const std::optional<std::string>& text) {
    if (text) changes.push_back({.key = key, .value = flag_setting(flag, *text)});
  };
  add("placement.policy", "--placement", request.placement);
  add("placement.hosts", "--hosts", request.hosts);
  if (request.empty_machine) add("placement.production", "--empty-machine", *request.empty_machine ? "no" : "yes");
  add("seed", "--seed", spelt(request.seed));
  add("solver.exact", "--exact", spelt(request.exact));
  if (const std::optional<std::string>& file = request.hostfile) {
    add_input(*file);
    Setting hosts{.kind = Setting::Kind::List, .origin = printable(*file)};
    for (const std::string& host : read_host_file(*file)) hosts.children.push_back(flag_setting(hosts.origin, host));
    changes.push_back({.key = "placement.hosts", .value = std::move(hosts)});
  }
  return changes;
}

Platform Inputs::platform(const std::optional<std::string>& name, const std::vector<Override>& overrides) {
  const std::string chosen = name.value_or(std::string(default_platform));
  Platform opened = open_platform(installation_.platforms().find(chosen), overrides, installation_, *cache_);
  take_files_of(opened);
  return opened;
}

void Inputs::take_files_of(const Platform& platform) {
  for (const std::filesystem::path& file : platform.files) add_input(file);
  for (const std::string& text : platform.notes) note(text);
}

Platform Inputs::platform(const PlatformRequest& request) {
  Platform loaded = platform(request.name, overrides(request));
  if (const std::optional<std::string> remark = note_on_hosts(loaded)) note(*remark);
  note_unused_keys(loaded);
  return loaded;
}

std::optional<std::string> Inputs::hardware(const std::optional<std::string>& name, PlatformRequest& request) const {
  const KnownHardware known(installation_);
  std::optional<std::string> found = parsed("--hardware", name, [&](const std::string& text) {
    known.require(text);
    if (request.name) throw InputError("--platform names the hardware too; give one of them");
    return text;
  });
  for (std::string& text : request.set) {
    const Override change = parse_override(text);
    const std::optional<KnownFabric> fabric =
        change.key == "fabric.link" ? known.fabric(change.value.text) : std::nullopt;
    if (!fabric || fabric->link.name() == fabric->name) continue;
    text = "fabric.link=" + fabric->link.name();
    if (!request.name && !name) found = fabric->name;
  }
  return found;
}

std::optional<std::string> Inputs::library(const std::optional<std::string>& name) {
  std::optional<std::string> file =
      parsed("--library", name, [&](const std::string& text) { return installation_.libraries().find(text).string(); });
  if (file) add_input(*file);
  return file;
}

Scenario Inputs::scenario(const ScenarioRequest& request) {
  Scenario read = read_scenario(installation_, request.file, scenario_settings(request), overrides(request.platform),
                                std::nullopt, cache_);
  take_files_of(read.platform);
  for (const std::filesystem::path& file : read.files) add_input(file);
  require_used_overrides(read.platform, read.use());
  note_unused_keys(read.platform);
  return read;
}

Measurements Inputs::measurements(const ReadRequest& request, Tables tables) {
  if (request.files.empty()) throw InputError("name a file of measurements");
  for (const std::string& file : request.files) add_input(file);
  Measurements read = read_measurements(request.files, request.benchmarks.size() == 1 ? request.benchmarks[0] : "");
  // Thousands of logs may each have the same blemish.
  constexpr std::size_t most_warnings_of_many = 10;
  const std::size_t shown = request.files.size() < fewest_peers ? read.warnings.size()
                                                                : std::min(read.warnings.size(), most_warnings_of_many);
  for (const std::string& warning : std::span(read.warnings).first(shown)) note(warning, Note::Kind::Warning);
  if (shown < read.warnings.size())
    note(fmt::format("{} more warnings are in 'collsim read --format json'", read.warnings.size() - shown),
         Note::Kind::Warning);
  if (tables == Tables::Required) {
    for (const MeasuredTable& table : read.tables) {
      if (table.complaint)
        note(fmt::format("{}:{}: {}: {}", table.file, table.complaint->line, table.complaint->known->meaning,
                         quote(table.complaint->text)),
             Note::Kind::Warning);
    }
    for (const MeasuredTable& run : read.failed_runs) {
      const std::string_view meaning = run.complaint.value_or(Complaint()).known->meaning;
      if (read.tables.empty())
        throw InputError("{}: no benchmark table found: {}. 'collsim validate' says more", run.file, meaning);
      if (meaning != silence().meaning)
        note(fmt::format("{}:{}: a run has no rows: {}", run.file, run.line, meaning), Note::Kind::Warning);
    }
  }
  if (read.tables.empty()) return read;
  const TableFilter filter{.benchmarks = request.benchmarks, .ranks = in_range("--ranks", request.ranks, max_ranks)};
  filter.apply(read.tables);
  return read;
}

ValidateOptions Inputs::run_settings(MeasuredRunsRequest request, const Measurements& measurements) {
  const bool platform_is_named = request.platform.name.has_value();
  if (!platform_is_named) request.platform.name = usual_platform_for(measurements.tables, installation_);
  const SimulationRequest& simulation = request.simulation;
  if (simulation.fit) add_input(*simulation.fit);
  const HockneyOverrides hockney{
      .lines = parsed("--fit", simulation.fit, load_fit).value_or(std::vector<HockneyLine>()),
      .alpha = parsed("--alpha", spelt(simulation.alpha), parse_time),
      .beta = parsed("--beta", spelt(simulation.beta), parse_byte_time),
      .gamma = parsed("--gamma", spelt(simulation.gamma), parse_byte_time)};
  ValidateOptions options{
      .platform = platform(request.platform),
      .ranks_per_node = in_range("--ppn", request.ppn, 1, max_cores),
      .library = library(simulation.library),
      .method = parsed("--method", simulation.method, parse_method),
      .algorithm = request.algorithm,
      .bytes_are_vector = parsed("--reduce-scatter-size", simulation.reduce_scatter_size, parse_size_meaning),
      .simulation =
          SimulationOptions{.engine = parsed("--engine", simulation.engine, parse_engine).value_or(Engine::Auto),
                            .hockney = hockney,
                            .workers = workers(),
                            .force = simulation.force,
                            .approximate = simulation.approximate.value_or(false)},
      .failed_runs = measurements.failed_runs,
      .platform_is_named = platform_is_named,
      .changes = overrides(request.platform)};
  const bool is_in_formula = options.simulation.engine == Engine::Hockney;
  if (is_in_formula && options.simulation.approximate) throw InputError("--approximate: {}", formula_has_no_samples);
  const std::ptrdiff_t of_nccl = std::ranges::count(measurements.tables, Tool::Nccl, &MeasuredTable::tool);
  if (!measurements.tables.empty() && (of_nccl == 0 || of_nccl == std::ssize(measurements.tables)))
    require_used_overrides(options.platform,
                           {.is_on_gpus = of_nccl > 0 && options.platform.has_gpus(), .is_in_formula = is_in_formula});
  return options;
}

void Inputs::add_input(const std::filesystem::path& file) {
  for (const OutputFile& output : outputs_) require_different(output, file);
  inputs_.push_back(file);
}

void Inputs::add_output(const OutputFile& output) {
  for (const std::filesystem::path& input : inputs_) require_different(output, input);
  for (const OutputFile& other : outputs_) {
    // A device such as /dev/null can take several outputs.
    if (std::error_code missing;
        target_of(other.path) == target_of(output.path) && !std::filesystem::is_other(output.path, missing))
      throw InputError("--{} and --{} both name {}", other.flag, output.flag, printable(output.path.string()));
  }
  outputs_.push_back(output);
}

void for_described_files(const std::string& flag, const std::vector<std::string>& entries,
                         const std::vector<std::string>& files,
                         const std::function<void(std::size_t, const std::string&)>& describe) {
  for (const std::string& given : entries) {
    const Setting place = flag_setting(flag, given.substr(given.rfind('=') + 1));
    if (!contains(given, "=")) place.fail(quote(given) + " is not FILE=VALUE");
    const std::filesystem::path file = given.substr(0, given.rfind('='));
    bool is_known = false;
    for (std::size_t nth = 0; nth < files.size(); ++nth) {
      const std::filesystem::path other = files[nth];
      std::error_code missing;
      if (other.filename() != file && !std::filesystem::equivalent(other, file, missing)) continue;
      place.as([&](const std::string& value) { describe(nth, value); });
      is_known = true;
    }
    if (!is_known) place.fail(fmt::format("{} is not among the files, or has no table", quote(file.string())));
  }
}

void describe_tables(const MeasuredRunsRequest& request, std::vector<MeasuredTable>& tables) {
  std::vector<std::string> files = mapped(tables, &MeasuredTable::file);
  for_described_files("--ranks-of", request.ranks_of, files, [&](std::size_t nth, const std::string& value) {
    MeasuredTable& table = tables[nth];
    const int ranks = parse_count(value, 1, max_ranks);
    const bool may_be_cut = table.tool == Tool::Nccl && !table.run->gpus.has_sure_ranks;
    if (table.ranks.value_or(ranks) != ranks && !may_be_cut) throw InputError("{} has {}", table.file, table.title());
    table.ranks = ranks;
    derive_times(table);
  });
  // The tables of one run go on sharing it.
  std::map<std::shared_ptr<const RunInfo>, std::shared_ptr<RunInfo>> described;
  const auto run_of = [&](std::size_t nth) -> RunInfo& {
    std::shared_ptr<RunInfo>& copy = described[tables[nth].run];
    if (!copy) copy = std::make_shared<RunInfo>(*tables[nth].run);
    tables[nth].run = copy;
    return *(described[copy] = copy);
  };
  for_described_files("--ppn-of", request.ppn_of, files, [&](std::size_t nth, const std::string& value) {
    RunInfo& run = run_of(nth);
    run.ranks_per_node = parse_count(value, 1, max_cores);
    run.is_placed_by_user = true;
  });
  for_described_files("--hosts-of", request.hosts_of, files, [&](std::size_t nth, const std::string& value) {
    static_cast<void>(expand_host_list(value));
    run_of(nth).hosts = value;
  });
}

}  // namespace collsim
