#include "analysis/validate/setup.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "platform/placement/host_nodes.hpp"
#include "platform/platform_file.hpp"

namespace collsim {
namespace {

/// The search for a method and a library sees about this many rows of each table.
constexpr std::size_t rows_searched = 5;

/// What the user or the file says. The ranks per node of a larger job say nothing about one of just two ranks.
std::optional<int> stated_ranks_per_node(const MeasuredTable& table, const ValidateOptions& options) {
  const bool is_lone_pair = table.is_one_pair() && table.waiting == 0 && table.groups == 1;
  if (table.run->is_placed_by_user || table.is_below_mpi() || !options.ranks_per_node ||
      (is_lone_pair && options.ranks_per_node > 2))
    return table.run->ranks_per_node;
  return options.ranks_per_node;
}

/// The node of each rank, where the ranks do not simply fill one node after another.
std::vector<NodeId> nodes_of_ranks(const MeasuredTable& table, const Layout& layout) {
  const bool is_reordered = std::ssize(table.rank_order) >= layout.ranks;
  if (!is_reordered && !table.run->is_cyclic) return {};
  const std::int64_t job_ranks = std::int64_t{table.ranks.value_or(2)} * table.groups + table.waiting;
  const std::int64_t job_nodes = divide_up<std::int64_t>(job_ranks, layout.ranks_per_node);
  std::vector<NodeId> nodes;
  for (int rank = 0; rank < layout.ranks; ++rank) {
    const int in_job = is_reordered ? table.rank_order[rank] : rank;
    nodes.push_back(
        NodeId{table.run->is_cyclic ? static_cast<int>(in_job % job_nodes) : in_job / layout.ranks_per_node});
  }
  return nodes;
}

Layout layout_of(const ComparedTable& compared, const Platform& platform, std::optional<int> known,
                 std::vector<std::string>& assumptions) {
  const MeasuredTable& table = compared.table;
  const CollectiveTraits& kind = traits(compared.setup.collective);
  if (table.tool == Tool::Nccl) return layout_on_gpus(table, platform, known, assumptions);
  Layout layout{table.ranks.value_or(2), known.value_or(platform.usual_ranks_per_node())};
  // A rank without a partner is in none of OSU's figures.
  if (kind.paired) layout.ranks -= layout.ranks % 2;
  if (platform.placement.lists_each_rank()) return layout;
  const bool is_whole_job = table.waiting == 0 && table.groups == 1;
  const int half = layout.ranks / 2;
  if (!known && (kind.two_ranks || kind.paired) && is_whole_job && half <= layout.ranks_per_node &&
      !is_too_quick_for_network(compared, platform)) {
    add_once(assumptions,
             half == 1
                 ? fmt::format("{} ran between two nodes, judging by its latency. --ppn 2 puts it inside one.",
                               table.benchmark)
                 : fmt::format("{} ran between two nodes, with {} ranks per node. Set --ppn.", table.benchmark, half));
    layout.ranks_per_node = half;
  } else if (!known && !platform.placement.ranks_per_node && layout.ranks > 1) {
    add_once(
        assumptions,
        fmt::format("{} per node; that is one for each core of {}, since benchmark files do not record it. Set --ppn.",
                    counted(layout.ranks_per_node, "rank"), platform.name));
  }
  layout.nodes = nodes_of_ranks(table, layout);
  if (table.groups > 1)
    add_once(assumptions,
             fmt::format("Of the groups that ran {} at the same time, one was simulated alone.", table.benchmark));
  if (table.window.value_or(osu_window) != osu_window)
    add_once(assumptions, fmt::format("{} was simulated with a window of {} messages, although it ran with {}.",
                                      table.benchmark, osu_window, table.window.value_or(osu_window)));
  return layout;
}

Job job_for(const ComparedTable& compared, Bytes size, JobFactory& factory, const ValidateOptions& options) {
  const Setup& setup = compared.setup;
  // IMB's Reduce_scatter_block has one meaning of size, whichever the user gives for its Reduce_scatter.
  const bool is_fixed =
      blocking_form(setup.collective) == Collective::ReduceScatterBlock && compared.table.tool == Tool::Imb;
  const bool recorded = sizes_are_vectors(compared.table, setup.method);
  const Operation operation =
      operation_of(compared.table, size, is_fixed ? recorded : options.bytes_are_vector.value_or(recorded));
  Job job = factory.job(setup.layout, setup.library, operation, setup.method);
  job.loop().iterations = compared.table.run->gpus.iterations.value_or(nccl_tests_iterations);
  job.loop().gpus_per_thread = compared.table.run->gpus.gpus_per_thread;
  const std::string algorithm = options.algorithm.value_or(compared.table.algorithm);
  const bool is_automatic = algorithm.empty() || same_name(algorithm, "auto") ||
                            (traits(setup.collective).pattern && !job.program->library->is_nccl());
  job.loop().choice =
      is_automatic ? job.program->library->choose(job.loop().shape()) : parse_choice(job.loop().shape(), algorithm);
  return job;
}

/// The slowdown of a row under a method and an algorithm. Libraries that choose alike share it, whatever their
/// transport.
using TriedRows = std::map<std::tuple<const ComparedRow*, Method, std::string>, std::optional<double>>;

/// The mean absolute log of measured over simulated, on a sample of rows. Unlike a median it feels every row, and it
/// counts twice too fast the same as twice too slow.
double misfit(const std::vector<ComparedTable*>& tables, JobFactory& factory, const ValidateOptions& options,
              TriedRows& tried) {
  std::vector<TriedRows::iterator> sample;
  std::vector<TriedRows::iterator> untried;
  std::vector<Job> jobs;
  for (const ComparedTable* table : tables) {
    for (std::size_t nth = table->rows.size() > 1 ? 1 : 0; nth < table->rows.size();
         nth += divide_up(table->rows.size(), rows_searched)) {
      Job job = job_for(*table, table->rows[nth].bytes(), factory, options);
      const auto [entry, is_new] =
          tried.try_emplace({&table->rows[nth], table->setup.method, to_string(job.loop().decision().actual)});
      sample.push_back(entry);
      if (!is_new) continue;
      untried.push_back(entry);
      jobs.push_back(std::move(job));
    }
  }
  SimulationOptions simulation = options.simulation;
  if (simulation.engine != Engine::Hockney) simulation.engine = Engine::Flow;
  simulation.approximate = true;
  std::vector<Prediction> predictions = predict(std::move(jobs), simulation, Allocation::AsGiven);
  for (std::size_t nth = 0; nth < untried.size(); ++nth) {
    ComparedRow row = *std::get<const ComparedRow*>(untried[nth]->first);
    row.prediction = std::move(predictions[nth]);
    if (row.is_comparable()) untried[nth]->second = row.slowdown();
  }
  double sum = 0;
  double count = 0;
  for (const TriedRows::iterator& entry : sample) {
    sum += std::abs(std::log(entry->second.value_or(1)));
    count += entry->second ? 1 : 0;
  }
  return sum / std::max(1.0, count);
}

/// Returns the misfit of the best guess.
double guess_method_and_library(const std::vector<ComparedTable*>& tables, JobFactory& factory,
                                const ValidateOptions& options, std::vector<std::string>& assumptions) {
  struct Guess {
    double misfit;
    Method method;
    std::string library;
  };
  std::vector<std::string> libraries =
      options.library ? std::vector{*options.library} : shipped_mpi_libraries(factory.platform().installation);
  std::ranges::stable_partition(libraries, [](const std::string& name) { return name == default_library; });
  const auto adopt = [&](const Guess& guess) {
    for (ComparedTable* table : tables) {
      table->setup.method = guess.method;
      table->setup.library = guess.library;
    }
  };
  std::vector<Guess> guesses;
  TriedRows tried;
  const auto try_out = [&](Method method, const std::string& library) {
    adopt(guesses.emplace_back(Guess{.misfit = 0, .method = method, .library = library}));
    guesses.back().misfit = misfit(tables, factory, options, tried);
  };
  // The method shows under any library, so it is settled first.
  for (const Method method : options.method ? std::vector{*options.method} : std::vector{Method::Imb, Method::Imb3})
    try_out(method, libraries.front());
  const Method method = std::ranges::min(guesses, {}, &Guess::misfit).method;
  for (const std::string& library : std::span(libraries).subspan(1)) try_out(method, library);
  std::ranges::stable_sort(guesses, {}, &Guess::misfit);
  adopt(guesses.front());
  std::vector<std::string> scores;
  scores.reserve(guesses.size());
  for (const Guess& guess : std::span(guesses).first(std::min<std::size_t>(3, guesses.size())))
    scores.push_back(fmt::format("{} with {} {:.2f}x", to_string(guess.method), factory.library(guess.library)->name(),
                                 std::exp(guess.misfit)));
  assumptions.push_back(fmt::format(
      "{} has no banner that identifies the benchmark's version. Timing method {} with library {} fits best, so the "
      "errors below are the lowest of {} combinations tried. The closest fits: {}. Set --method and --library if you "
      "know them.",
      tables.front()->table.file, to_string(guesses.front().method), factory.library(guesses.front().library)->name(),
      guesses.size(), join(scores, ", ")));
  return guesses.front().misfit;
}

void note_unmodelled_flags(const MeasuredTable& table, Method method, std::vector<std::string>& assumptions) {
  if (table.run->argument("-off_cache"))
    add_once(assumptions, "IMB ran with -off_cache. The simulation ignores that flag.");
  const bool rotates = method == Method::Imb3;
  const std::string shift =
      lower_case(table.run->argument("-root_shift").value_or(table.run->imb_version >= 2017 ? "off" : "on"));
  if (table.run->imb_version && rotates != (shift == "on" || shift == "1" || shift == "yes" || shift == "enable")) {
    add_once(assumptions, fmt::format("The root {}, as in timing method {}, although IMB's -root_shift was {}.",
                                      rotates ? "rotates" : "stays at 0", to_string(method), printable(shift)));
  }
}

}  // namespace

bool is_too_quick_for_network(const ComparedTable& table, const Platform& platform) {
  if (table.is_stream() || table.table.is_below_mpi()) return false;
  // No adapter is this quick, whatever the platform says of its own.
  const Seconds limit = std::min(0.5 * nearest_network_latency(platform), 0.7 * microsecond);
  return std::ranges::any_of(table.rows,
                             [&](const ComparedRow& row) { return row.measured_time().value_or(limit) < limit; });
}

Platform platform_for(const std::vector<MeasuredTable>& tables, const ValidateOptions& options,
                      std::vector<std::string>& assumptions) {
  if (is_for_gpus(tables, options)) return gpu_platform_for(tables, options, assumptions);
  Platform platform = options.platform;
  int most = 0;
  for (const MeasuredTable& table : tables) most = std::max(most, stated_ranks_per_node(table, options).value_or(0));
  if (most <= platform.node.cores) return platform;
  assumptions.push_back(
      fmt::format("A node has {} cores, not the {} of {}. Its memory and adapter are that platform's; --set "
                  "node.stream_bandwidth and fabric.link change them.",
                  most, platform.node.cores, platform.name));
  Platform larger = with_overrides(platform, {parse_override(fmt::format("node.cores={}", most))});
  larger.name = platform.name;
  return larger;
}

std::vector<double> set_up(std::vector<ComparedTable>& tables, JobFactory& factory, const ValidateOptions& options,
                           std::vector<std::string>& assumptions) {
  std::map<std::string, std::vector<ComparedTable*>> without_banner;
  for (ComparedTable& compared : tables) {
    const MeasuredTable& table = compared.table;
    Setup& setup = compared.setup;
    const std::optional<int> ranks_per_node = stated_ranks_per_node(table, options);
    const std::optional<Method> method = options.method           ? options.method
                                         : recorded_method(table) ? recorded_method(table)
                                                                  : factory.calibrated_method();
    const std::optional<std::string> library = options.library ? options.library
                                               : factory.calibrated_method()
                                                   ? std::optional(std::string(library_of_platform))
                                                   : recorded_library(table, options.platform.installation);
    setup.layout = layout_of(compared, factory.platform(), ranks_per_node, assumptions);
    setup.layout_is_known = ranks_per_node || factory.platform().placement.lists_each_rank();
    setup.library_is_known = library.has_value();
    setup.method = method.value_or(Method::Imb);
    setup.library = library.value_or(std::string(default_library));
    if (!recorded_method(table) && (!method || !library)) {
      without_banner[table.file].push_back(&compared);
    } else if (!library && !table.is_below_mpi()) {
      add_once(assumptions,
               fmt::format("The library is {}; benchmark files do not record it. Set --library.", default_library));
    }
    if (table.tool == Tool::Nccl && compared.expectation == Expectation::Simulated && !options.library &&
        !factory.calibrated_method() && !table.run->gpus.version)
      add_once(
          assumptions,
          fmt::format(
              "The library is {}, judging by the table's layout; the log does not name NCCL's release. Set --library.",
              setup.library));
    if (!options.method) note_unmodelled_flags(table, setup.method, assumptions);
  }
  std::vector<double> misfits =
      mapped(without_banner | std::views::values, [&](const std::vector<ComparedTable*>& of_file) {
        return guess_method_and_library(of_file, factory, options, assumptions);
      });
  for (ComparedTable& compared : tables) {
    for (ComparedRow& row : compared.rows) row.prediction.job = job_for(compared, row.bytes(), factory, options);
  }
  return misfits;
}

bool place_on_hosts(ComparedTable& table, std::vector<std::string>& assumptions) {
  if (table.table.run->hosts.empty()) return false;
  try {
    const Platform platform = on_hosts(table.platform(), table.table.run->hosts);
    if (note_on_hosts(platform)) throw InputError("their names cannot be mapped to positions in a generated fabric");
    const std::shared_ptr<const Machine> machine = table.rows.front().prediction.job.on(platform).machine;
    for (ComparedRow& row : table.rows) row.prediction.job = row.prediction.job.on(machine);
  } catch (const InputError& error) {
    add_once(assumptions,
             fmt::format("The hosts of {} were not used to place it: {}.", table.table.file, error.what()));
    return false;
  }
  return true;
}

Platform on_hosts(Platform platform, const std::string& hosts) {
  if (platform.placement.policy == PlacementPolicy::Scattered) platform.placement.policy = PlacementPolicy::Block;
  return with_overrides(platform, {{"placement.hosts", flag_setting("hosts", hosts)}});
}

}  // namespace collsim
