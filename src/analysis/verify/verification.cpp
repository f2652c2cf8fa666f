#include "analysis/verify/verification.hpp"

#include <algorithm>
#include <random>
#include <set>

#include "collectives/registry.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "engines/smpi/smpi_engine.hpp"
#include "platform/platform_file.hpp"
#include "prediction/job_factory.hpp"

namespace collsim {
namespace {

constexpr Bytes most_data = 2 * GiB;
constexpr int many_on_gpus = 150'001;

/// Sizes from 0 to twice the mean; for an alltoallv, a row for each sender.
std::shared_ptr<const Counts> uneven_counts(Collective collective, int ranks, int mean, Bytes element) {
  std::mt19937 random(ranks * 31 + mean);
  Counts::Rows rows(collective == Collective::Alltoallv ? ranks : 1, std::vector<Bytes>(ranks));
  for (std::vector<Bytes>& row : rows) {
    for (Bytes& size : row) size = element * static_cast<std::int64_t>(random() % (2 * mean + 1));
  }
  return std::make_shared<const Counts>(std::move(rows));
}

/// What is varied unless the options say.
struct Variety {
  /// Of elements: in a block, which is there once for each rank anyway, and in a vector.
  std::set<int> block_counts;
  std::set<int> vector_counts;
  bool has_concat = false;
  /// If not, only an alltoallv gets uneven counts.
  bool has_uneven_counts = false;
};

/// A vector has no elements, fewer than the ranks, a multiple of them, and a count that they do not divide. GPUs need
/// far more before they use several channels, and cut their data into chunks.
Variety variety_for(const Library& library, int ranks) {
  if (library.is_nccl()) return {{0, 3, many_on_gpus / ranks}, {0, 1, 5 * ranks + 3, many_on_gpus}};
  return {.block_counts = {0, 3},
          .vector_counts = {0, 1, ranks - 1, 2 * ranks, 5 * ranks + (ranks + 1) / 2},
          .has_concat = true,
          .has_uneven_counts = true};
}

/// The trials at one rank count.
class TrialPlanner {
 public:
  TrialPlanner(const VerifyOptions& options, const Site& site)
      : options_(options),
        site_(site),
        ranks_(site.machine->placement().ranks()),
        variety_(variety_for(*site.library, ranks_)) {}

  void add(Collective collective, std::vector<Trial>& into) const {
    for (const auto& [op, type] : pairings(collective)) {
      for (const int count : counts(collective)) {
        for (const int root : roots(collective)) {
          Trial trial{
              .operation = {.collective = collective, .bytes = type->size * count, .root = root, .element = type->size},
              .choice = {},
              .type = type,
              .op = op};
          add_algorithms(trial, into);
          if (!traits(collective).uneven || count == 0 ||
              (!variety_.has_uneven_counts && collective != Collective::Alltoallv) || options_.count)
            continue;
          trial.operation.counts = uneven_counts(collective, ranks_, count, type->size);
          trial.operation.bytes = trial.operation.counts->mean();
          add_algorithms(trial, into);
        }
      }
    }
  }

  void add_algorithms(Trial trial, std::vector<Trial>& into) const {
    const Shape shape = trial.operation.shape(*site_.world, *site_.library);
    if (shape.total() * ranks_ > most_data)
      throw InputError("this would hold more than the limit of {} of data; lower --count or --ranks",
                       format_size(most_data));
    for (const Choice& choice : choices(shape, trial)) {
      trial.choice = choice;
      into.push_back(trial);
    }
  }

 private:
  [[nodiscard]] std::vector<std::pair<ReduceOp, const Datatype*>> pairings(Collective collective) const {
    if (!traits(collective).reduces || (!variety_.has_concat && options_.ops.empty() && options_.type == nullptr))
      return {{ReduceOp::Sum, options_.type != nullptr ? options_.type : &find_datatype("int")}};
    if (options_.ops.empty() && options_.type == nullptr)
      return {{ReduceOp::Sum, &find_datatype("int")}, {ReduceOp::Concat, &find_datatype("digits")}};
    std::vector<std::pair<ReduceOp, const Datatype*>> pairs;
    for (const ReduceOp op : options_.ops.empty() ? all_reduce_ops() : options_.ops) {
      for (const Datatype& type : all_datatypes()) {
        if (allows(op, type) && (options_.type == nullptr || options_.type == &type)) pairs.emplace_back(op, &type);
      }
    }
    return pairs;
  }

  [[nodiscard]] std::set<int> counts(Collective collective) const {
    if (collective == Collective::Barrier) return {0};
    if (options_.count) return {*options_.count};
    return traits(collective).blocked ? variety_.block_counts : variety_.vector_counts;
  }

  /// In a barrier the root is the rank that comes late.
  [[nodiscard]] std::set<int> roots(Collective collective) const {
    if (!traits(collective).rooted && collective != Collective::Barrier) return {0};
    if (options_.root) return {*options_.root};
    return {0, 1 % ranks_, ranks_ / 2, ranks_ - 1};
  }

  [[nodiscard]] std::vector<Choice> choices(const Shape& shape, const Trial& trial) const {
    const bool needs_order = traits(shape.collective).reduces && trial.op == ReduceOp::Concat;
    std::vector<Choice> found;
    if (same_name(options_.algorithm, "all")) {
      for (const Algorithm* algorithm : algorithms_for(shape)) {
        if ((!fits(*algorithm, ranks_) && algorithm->fallback.empty()) || (needs_order && !algorithm->keeps_order))
          continue;
        found.push_back({algorithm, algorithm->defaults});
        // Once more with settings small enough to matter at these sizes.
        if (!list_parameters(found.back()).empty())
          found.push_back({algorithm, small_settings(*algorithm, shape.element)});
      }
      return found;
    }
    const bool is_automatic = same_name(options_.algorithm, "auto");
    const Choice choice = is_automatic ? shape.library->choose(shape) : parse_choice(shape, options_.algorithm);
    if (!needs_order || choice.algorithm->keeps_order) return {choice};
    if (options_.ops != std::vector{ReduceOp::Concat}) return {};
    std::vector<std::string> names;
    for (const Algorithm* algorithm : algorithms_for(shape)) {
      if (algorithm->keeps_order && is_automatic) return {{algorithm, algorithm->defaults}};
      if (algorithm->keeps_order) names.emplace_back(algorithm->name);
    }
    throw InputError("--op: concat does not commute, and {} does not keep rank order. These do: {}",
                     choice.algorithm->name, names.empty() ? "none of NCCL's" : join(names, ", "));
  }

  static Tuning small_settings(const Algorithm& algorithm, Bytes element) {
    const Parameters& has = algorithm.parameters;
    return {.segment = has.segment ? 2 * element : no_bytes,
            .radix = has.radix ? 3 : 0,
            .fanout = has.fanout ? 3 : 0,
            .window = has.window ? 2 : 0};
  }

  const VerifyOptions& options_;
  const Site& site_;
  int ranks_;
  Variety variety_;
};

std::vector<Collective> collectives_to_check(const VerifyOptions& options, const Library& library) {
  std::vector<Collective> collectives = options.collectives;
  for (const Collective collective : collectives) {
    if (traits(collective).pattern)
      throw InputError("--collective: {} is a benchmark pattern with no result to check", traits(collective).name);
    if (library.is_nccl() && !library.covers(collective))
      throw InputError("--collective: NCCL has no {}", traits(collective).name);
    if (!options.ops.empty() && !traits(collective).reduces)
      throw InputError("--op: {} does not reduce", traits(collective).name);
  }
  if (!collectives.empty()) return collectives;
  const bool any_algorithm = same_name(options.algorithm, "all") || same_name(options.algorithm, "auto");
  for (const CollectiveTraits& kind : all_collectives()) {
    const auto is_named = [&](const Algorithm* algorithm) {
      return same_name(algorithm->name, split(options.algorithm, ':').front()) ||
             (algorithm->runs_on_gpus && algorithm->name.starts_with(options.algorithm + "-"));
    };
    const std::vector<const Algorithm*>& known =
        library.is_nccl() ? gpu_algorithms_for(kind.id) : algorithms_for(kind.id);
    if (!kind.pattern && !known.empty() && (options.ops.empty() || kind.reduces) &&
        (any_algorithm || std::ranges::any_of(known, is_named))) {
      collectives.push_back(kind.id);
    }
  }
  if (collectives.empty())
    throw InputError("--algorithm: no collective has {}; see 'collsim list algorithms'", quote(options.algorithm));
  return collectives;
}

/// One on which every algorithm can run.
Platform platform_to_verify_on(const VerifyOptions& options, const Library& library) {
  std::vector<Override> changes{parse_override(fmt::format("node.cores={}", options.ranks_per_node)),
                                parse_override("fabric.sharp=yes")};
  if (!library.is_nccl()) return load_platform("ideal", changes, options.installation);
  changes.push_back(parse_override(fmt::format("node.gpus={}", options.ranks_per_node)));
  changes.push_back(parse_override("solver.exact=yes"));
  return load_platform("dgx-h100", changes, options.installation);
}

}  // namespace

std::vector<Check> verify(const VerifyOptions& options, const Workers& workers) {
  if (options.ops.size() == 1 && options.type != nullptr) require_allowed(options.ops.front(), *options.type);
  const Library library = Library::load(options.library, options.installation);
  const std::vector<Collective> collectives = collectives_to_check(options, library);
  std::vector<int> rank_counts = options.ranks.empty() ? std::vector{1, 2, 3, 4, 5, 6, 7, 8, 12, 13} : options.ranks;
  if (!options.values.empty()) rank_counts = {static_cast<int>(options.values.size())};
  JobFactory factory(platform_to_verify_on(options, library));

  std::vector<std::vector<Check>> batches(rank_counts.size());
  std::vector<Task> tasks;
  for (std::size_t nth = 0; nth < rank_counts.size(); ++nth) {
    const int ranks = rank_counts[nth];
    if (options.root >= ranks)
      throw InputError("--root: {} is not one of {}", options.root.value_or(0), counted(ranks, "rank"));
    const Site site = factory.site({.ranks = ranks, .ranks_per_node = options.ranks_per_node}, options.library);
    const TrialPlanner planner(options, site);
    std::vector<Trial> trials;
    for (const Collective collective : collectives) {
      if (options.values.empty()) {
        planner.add(collective, trials);
      } else {
        planner.add_algorithms(trial_of_values(options, collective), trials);
      }
    }
    for (const Trial& trial : trials) {
      batches[nth].push_back({ranks, trial, decide(trial.choice, trial.operation.shape(*site.world, *site.library))});
    }
    tasks.push_back({.work = static_cast<double>(ranks) * ranks,
                     .run = [site, trials, &batch = batches[nth]](const Monitor& monitor) {
                       std::vector<TrialResult> results = run_trials_on_smpi(site, trials, monitor);
                       for (std::size_t trial = 0; trial < results.size(); ++trial)
                         batch[trial].result = std::move(results[trial]);
                     }});
  }
  workers.run(std::move(tasks));
  std::vector<Check> checks;
  for (std::vector<Check>& batch : batches) std::ranges::move(batch, std::back_inserter(checks));
  if (checks.empty()) throw InputError("there is nothing to check: MPI allows none of those operations on that type");
  return checks;
}

}  // namespace collsim
