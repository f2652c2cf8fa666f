#include "measurements/launch.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "core/error.hpp"
#include "core/text.hpp"
#include "measurements/caption.hpp"
#include "measurements/columns/cells.hpp"
#include "platform/placement/host_list.hpp"
#include "platform/placement/placement.hpp"
#include "platform/platform.hpp"

namespace collsim {
namespace {

constexpr std::size_t longest_command = 20000;
constexpr std::size_t most_waiting_commands = 200;
constexpr std::size_t most_named_hosts = 4096;

using Words = std::span<const std::string_view>;

std::string_view base_name(std::string_view path) {
  path = path.substr(0, path.find_last_not_of("\"';&") + 1);
  return path.substr(path.find_last_of("/\"'$(") + 1);
}

std::string_view unquoted(std::string_view word) {
  word.remove_prefix(std::min(word.size(), word.find_first_not_of("\"'")));
  return word.substr(0, word.find_last_not_of("\"'") + 1);
}

bool is_launcher(std::string_view word) {
  const std::string_view name = base_name(word);
  return is_listed(name.substr(0, name.find('.')), "mpirun mpiexec mpirun_rsh mpiexec_mpt orterun prterun srun aprun");
}

/// The tool that prints the tables of that program; `Plain` for none.
Tool tool_of(std::string_view name) {
  if (name.starts_with("IMB-")) return Tool::Imb;
  if (name.starts_with("osu_")) return Tool::Osu;
  if (name.ends_with("_perf") || name.ends_with("_perf_mpi")) return Tool::Nccl;
  if (name.starts_with("ib_") && (name.ends_with("_bw") || name.ends_with("_lat"))) return Tool::Perftest;
  return name == "ucx_perftest" ? Tool::Ucx : Tool::Plain;
}

bool is_benchmark_program(std::string_view word) {
  std::string_view name = base_name(word);
  if (name.ends_with(".exe") || name.ends_with(".x")) name = name.substr(0, name.rfind('.'));
  return tool_of(name) != Tool::Plain && !contains(word, "=") && !contains(name, ".");
}

/// Whether a program that needs no launcher is being started there, and not just spoken of.
bool is_started_alone(Words words, std::size_t place) {
  const Tool tool = tool_of(base_name(words[place]));
  const bool has_options =
      place + 1 < words.size() &&
      std::ranges::any_of(words.subspan(place + 1).first(std::min<std::size_t>(2, words.size() - place - 1)),
                          [](std::string_view word) { return word.starts_with('-'); });
  const bool follows_prompt = words[place].starts_with("./") || (place > 0 && words[place - 1].ends_with('$'));
  return tool != Tool::Imb && tool != Tool::Osu && (has_options || follows_prompt);
}

std::optional<int> launch_count(std::string_view text) {
  const std::int64_t count = to_integer(text).value_or(0);
  return count >= 1 && count <= max_ranks ? std::optional(static_cast<int>(count)) : std::nullopt;
}

/// The launcher's own options by name, without their dashes. They end at a wrapper such as numactl, whose `-N` is not
/// the launcher's.
class LaunchOptions {
 public:
  explicit LaunchOptions(Words words) {
    for (std::size_t nth = 0; nth < words.size() && words[nth].starts_with('-'); ++nth) {
      std::string_view name = words[nth].substr(std::min(words[nth].size(), words[nth].find_first_not_of('-')));
      std::string_view value;
      const std::size_t end = name.find_first_of("=0123456789");
      if (end != std::string_view::npos) {
        value = name.substr(name[end] == '=' ? end + 1 : end);
        name = name.substr(0, end);
      } else if (nth + 1 < words.size() && is_value(words[nth + 1])) {
        value = words[++nth];
        const bool takes_two = name.ends_with("mca") || name == "genv" || name == "env";
        if (takes_two && !contains(value, "=")) ++nth;
      }
      values_[std::string(name)] = unquoted(value);
    }
  }

  [[nodiscard]] std::optional<std::string_view> find(std::string_view names) const {
    for (const std::string_view name : split_words(names)) {
      if (const auto found = values_.find(name); found != values_.end()) return found->second;
    }
    return std::nullopt;
  }
  [[nodiscard]] std::string_view text(std::string_view names) const { return find(names).value_or(""); }
  [[nodiscard]] std::optional<int> count(std::string_view names) const { return launch_count(text(names)); }

 private:
  static bool is_value(std::string_view word) {
    return !word.starts_with('-') &&
           !is_listed(base_name(word), "numactl taskset hwloc-bind env singularity apptainer shifter nsys perf");
  }

  std::map<std::string, std::string_view, std::less<>> values_;
};

Launch slurm_counts(const LaunchOptions& options) {
  Launch launch{.ranks = options.count("n ntasks"),
                .nodes = options.count("N nodes"),
                .ranks_per_node = options.count("ntasks-per-node tasks-per-node"),
                .is_cyclic = options.text("m distribution").starts_with("cyclic")};
  // Beside both other counts it is only an upper limit.
  if (launch.ranks && launch.nodes) launch.ranks_per_node.reset();
  if (launch.nodes && launch.ranks_per_node && !options.find("n ntasks"))
    launch.ranks = launch_count(std::to_string(std::int64_t{*launch.nodes} * *launch.ranks_per_node));
  return launch;
}

/// The slots of each host in `a:4,b:4` or `a,a,b,b`, if all have the same number.
std::pair<int, std::optional<int>> hosts_and_slots(std::string_view list) {
  std::map<std::string_view, std::int64_t> slots;
  for (const std::string_view host : split(list, ',')) {
    const std::size_t colon = host.find(':');
    slots[host.substr(0, colon)] +=
        colon == std::string_view::npos ? 1 : launch_count(host.substr(colon + 1)).value_or(0);
  }
  const std::int64_t first = slots.begin()->second;
  const bool are_equal = std::ranges::all_of(
      slots, [&](const std::pair<const std::string_view, std::int64_t>& host) { return host.second == first; });
  return {static_cast<int>(slots.size()), are_equal ? launch_count(std::to_string(first)) : std::nullopt};
}

Launch mpirun_counts(const LaunchOptions& options) {
  Launch launch{.ranks = options.count("np n"), .ranks_per_node = options.count("ppn perhost npernode N")};
  const std::vector<std::string_view> mapping = split(options.text("map-by"), ':');
  if (mapping.size() >= 3 && mapping[0] == "ppr" && mapping[2] == "node")
    launch.ranks_per_node = launch_count(mapping[1]);
  if (options.find("pernode")) launch.ranks_per_node = 1;
  launch.is_cyclic = options.text("map-by").starts_with("node") || options.text("rank-by").starts_with("node") ||
                     options.find("bynode rr");

  const std::string_view list = options.text("H host hosts");
  if (list.empty() || list.find_first_of("$[") != std::string_view::npos) return launch;
  const auto [hosts, slots] = hosts_and_slots(list);
  if (launch.ranks_per_node || launch.is_cyclic) {
    launch.nodes = hosts;
  } else if (hosts == 1) {
    launch.nodes = 1;
  } else if (slots && !contains(options.text("map-by"), "ppr") && (*slots > 1 || !options.find("hosts")) &&
             launch.ranks.value_or(1) <= std::int64_t{hosts} * *slots) {
    // Under Hydra's -hosts, a bare name may stand for one rank or for all of its cores.
    launch.nodes = hosts;
    launch.ranks_per_node = slots;
  }
  if (launch.nodes && launch.ranks_per_node && !options.find("np n"))
    launch.ranks = launch_count(std::to_string(std::int64_t{hosts} * *launch.ranks_per_node));
  // Hydra starts again at the first host when it has given each its share. Larger shares would be dealt in blocks.
  const int share = options.count("ppn perhost").value_or(0);
  const int ranks = launch.ranks.value_or(0);
  if (share > 0 && ranks > std::int64_t{hosts} * share && ranks % hosts == 0 &&
      (hosts == 1 || (share == 1 && slots == 1))) {
    launch.ranks_per_node = ranks / hosts;
    launch.is_cyclic = hosts > 1;
  }
  return launch;
}

/// `words` start with the launcher.
Launch counts_of(Words words, std::string_view batch_options) {
  const LaunchOptions options(words.subspan(1));
  const bool is_slurm = base_name(words.front()) == "srun";
  Launch launch = is_slurm ? slurm_counts(options) : mpirun_counts(options);
  if (is_slurm && !options.find("n ntasks N nodes ntasks-per-node tasks-per-node")) {
    const std::vector<std::string_view> batch = split_words(batch_options);
    const bool is_cyclic = launch.is_cyclic;
    launch = slurm_counts(LaunchOptions(batch));
    launch.is_cyclic = launch.is_cyclic || is_cyclic;
  }
  launch.hosts = printable(options.text(is_slurm ? "w nodelist" : "H host hosts"));
  // Several programs in one job, each with its own count and hosts.
  for (std::size_t nth = 1; nth < words.size(); ++nth) {
    if (words[nth] != ":") continue;
    const std::optional<int> more =
        LaunchOptions(words.subspan(nth + 1, std::min<std::size_t>(40, words.size() - nth - 1))).count("np n");
    launch = {.ranks = launch.ranks && more ? launch_count(std::to_string(*launch.ranks + *more)) : std::nullopt};
  }
  return launch;
}

void read_imb_arguments(Words arguments, Launch& launch) {
  std::vector<std::string> benchmarks;
  for (std::size_t nth = 0; nth < arguments.size(); ++nth) {
    if (arguments[nth] == "-npmin" && nth + 1 < arguments.size())
      launch.fewest_ranks = launch_count(arguments[nth + 1]).value_or(launch.fewest_ranks);
    if (arguments[nth] == "-include" || arguments[nth] == "-exclude") return;
    if (is_benchmark_name(arguments[nth])) benchmarks.push_back(printable(arguments[nth]));
  }
  if (benchmarks.size() == 1) launch.benchmark = benchmarks.front();
}

bool could_print(const Launch& launch, const MeasuredTable& table) {
  if (launch.program.starts_with("IMB-")) {
    return table.tool == Tool::Imb && (launch.benchmark.empty() || table.benchmark.empty() ||
                                       names_same_benchmark(launch.benchmark, table.benchmark));
  }
  if (const Tool tool = tool_of(launch.program); tool != Tool::Osu) {
    const std::string_view test = std::string_view(launch.program).substr(0, launch.program.rfind("_perf"));
    return tool == table.tool &&
           (tool != Tool::Nccl || table.benchmark.empty() || names_same_benchmark(test, table.benchmark));
  }
  return table.tool != Tool::Imb && !table.benchmark.empty() && !table.is_below_mpi() &&
         find_collective(launch.program) == table.collective();
}

}  // namespace

void Launch::place(RunInfo& run, std::optional<int> job_ranks) const {
  std::optional<int> most_per_node = ranks_per_node;
  // Launchers differ in where they put the ranks that are left over.
  if (!most_per_node && nodes && job_ranks && *job_ranks % *nodes == 0) most_per_node = *job_ranks / *nodes;
  if (most_per_node && job_ranks) most_per_node = std::min(*most_per_node, *job_ranks);
  run.ranks_per_node = most_per_node <= max_cores ? most_per_node : std::nullopt;
  run.is_cyclic = is_cyclic;
  if (tool_of(program) != Tool::Imb) run.arguments = arguments;
  run.is_placed_by_command = true;
  run.named_hosts.clear();
  if (hosts.empty() || hosts.find_first_of("$`") != std::string::npos) return;
  try {
    for (const HostSlots& host : expand_hosts_with_slots(hosts)) {
      if (run.named_hosts.size() < most_named_hosts) add_once(run.named_hosts, host.name);
    }
  } catch (const InputError&) {
    // The names only label findings, so a list that cannot be read is left out.
    return;
  }
}

bool LaunchLog::read(std::string_view line, bool continues) {
  if (line.size() + unfinished_.size() > longest_command) {
    unfinished_.clear();
    return false;
  }
  if (line.starts_with("#!")) batch_options_.clear();
  if (line.starts_with("#SBATCH")) {
    const std::string_view options = line.substr(7, line.find(" #") - 7);
    if (batch_options_.size() < longest_command) batch_options_ += std::string(options) + ' ';
    return true;
  }
  const auto mentions = [&](std::string_view part) { return contains(line, part); };
  if (unfinished_.empty() && std::ranges::none_of(std::array{"run", "mpiexec", "_perf", "ib_"}, mentions)) return false;
  const std::string command = std::exchange(unfinished_, {}) + std::string(line);
  const std::vector<std::string_view> words = split_words(command);
  const auto launcher = std::ranges::find_if(words, is_launcher);
  const bool has_launcher = launcher != words.end();
  const auto program = std::find_if(has_launcher ? launcher : words.begin(), words.end(), is_benchmark_program);
  if (!has_launcher && (program == words.end() || !is_started_alone(words, program - words.begin()))) return false;
  if (continues) {
    unfinished_ = command + ' ';
    return true;
  }
  // A launcher's own messages can name the program too: "mpirun noticed that ...".
  if (program == words.end() || (has_launcher && program != launcher + 1 && !launcher[1].starts_with('-')))
    return false;
  Launch launch = has_launcher ? counts_of({launcher, words.end()}, batch_options_) : Launch();
  launch.arguments.assign(program, words.end());
  const std::string_view name = base_name(*program);
  launch.program = printable(name.substr(0, std::min<std::size_t>(60, name.find('.'))));
  if (name.starts_with("IMB-")) read_imb_arguments({program + 1, words.end()}, launch);
  if (waiting_.size() == most_waiting_commands) waiting_.erase(waiting_.begin());
  // Commands that differ only in their hosts or arguments still give the counts.
  const std::vector<Launch>::iterator same = std::ranges::find_if(waiting_, [&](Launch other) {
    other.hosts = launch.hosts;
    other.arguments = launch.arguments;
    return other == launch;
  });
  if (same == waiting_.end()) {
    waiting_.push_back(launch);
    return true;
  }
  if (same->hosts != launch.hosts) same->hosts.clear();
  if (same->arguments != launch.arguments) same->arguments.clear();
  return true;
}

std::string LaunchLog::osu_program() const {
  const auto is_same_test = [this](const Launch& launch) {
    return launch.program.starts_with("osu_") && launch.program == waiting_.front().program;
  };
  return !waiting_.empty() && std::ranges::all_of(waiting_, is_same_test) ? waiting_.front().program : "";
}

std::vector<Launch> LaunchLog::take(const MeasuredTable& table) {
  const auto fits_table = [&](const Launch& launch) { return could_print(launch, table); };
  std::vector<Launch> taken = filtered(waiting_, fits_table);
  std::erase_if(waiting_, fits_table);
  return taken;
}

}  // namespace collsim
