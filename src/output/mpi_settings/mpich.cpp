#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/tune/target.hpp"
#include "collectives/registry.hpp"
#include "core/text.hpp"
#include "output/mpi_settings/export.hpp"
#include "output/sheet.hpp"

namespace collsim {
namespace mpich {
namespace {

// MPICH's selection tree. Among siblings the first test that holds is followed, and a leaf names an algorithm.
// MPICH 4.0.2 takes `comm_size<` for `comm_size<=` in some places, so only the latter is used.
struct Branch {
  std::string test;
  std::vector<Branch> then;
};
using Tree = std::vector<Branch>;

/// A leaf: `use("reduce_scatter", "intra_pairwise")`.
Tree use(std::string_view collective, std::string_view algorithm) {
  return {
      {fmt::format("algorithm=MPIR_{}{}_{}", upper_case(collective.substr(0, 1)), collective.substr(1), algorithm)}};
}

/// The dissemination barrier, as MPICH names it from 4.1 on.
Tree dissemination_barrier() {
  Tree tree = use("barrier", "intra_k_dissemination");
  tree.front().then = {{"k=2"}};
  return tree;
}

/// `yes` where the test holds, and otherwise `no`.
Tree either(const std::string& test, Tree yes, Tree no) {
  const std::string subject = test.substr(0, test.find_first_of("<="));
  return {{test, std::move(yes)}, {subject + (test.ends_with("=yes") ? "=no" : "=any"), std::move(no)}};
}

/// `tree` on a communicator of several nodes that MPICH has divided by node, and otherwise `flat`.
Tree on_two_levels(Tree tree, const Tree& flat) {
  return either("comm_size=node_comm_size", flat, either("comm_hierarchy=parent", std::move(tree), flat));
}

/// What the library does with one collective.
struct Default {
  std::string collective;
  Tree within_group;
  /// On an intercommunicator. Empty if there is one tree for both.
  Tree between_groups;
};

constexpr int long_message = 512 << 10;

/// The blocking collectives, or the nonblocking ones, whose algorithms mostly have the same names.
///
/// The only flat barrier that 4.0 and later releases all know is `allcomm_nb`, which waits for a nonblocking one. On
/// the communicators that MPICH makes for a node, the leaders or one group of an intercommunicator, its tags collide
/// with those of the parent's nonblocking collectives. So for those releases the barrier stays on the caller's
/// communicator. MPICH also makes barriers of its own on a node, so the nonblocking collectives stay there too.
class Family {
 public:
  Family(bool is_blocking, MpichReleases releases)
      : is_blocking_(is_blocking), has_nonblocking_barrier_(releases == MpichReleases::From40) {}

  void add_to(std::vector<Default>& all) const {
    const auto add = [&](const std::string& name, Tree intra, std::string_view inter = "") {
      all.push_back({named(name), std::move(intra), inter.empty() ? Tree() : leaf(name, "inter", inter)});
    };
    if (is_blocking_ && has_nonblocking_barrier_) {
      add("barrier", leaf("barrier", "allcomm", "nb"));
    } else {
      add("barrier", barrier(), "bcast");
    }
    add("bcast", bcast(), is_blocking_ ? "remote_send_local_bcast" : "flat");
    add("reduce", reduction("reduce", "reduce_scatter_gather", "binomial"), "local_reduce_remote_send");
    add("allreduce", reduction("allreduce", "reduce_scatter_allgather", "recursive_doubling"),
        is_blocking_ ? "reduce_exchange_bcast" : "remote_reduce_local_bcast");
    add("allgather", allgather("allgather"), "local_gather_remote_bcast");
    add("allgatherv", allgather("allgatherv"), "remote_gather_local_bcast");
    for (const std::string name : {"alltoall", "alltoallv", "alltoallw"})
      add(name, alltoall(name), "pairwise_exchange");
    for (const std::string name : {"reduce_scatter", "reduce_scatter_block"})
      add(name, reduce_scatter(name), is_blocking_ ? "remote_reduce_local_scatter" : "remote_reduce_local_scatterv");
    all.push_back(
        rooted("gather", is_blocking_ ? "local_gather_remote_send" : "short", is_blocking_ ? "linear" : "long"));
    all.push_back(rooted("scatter", "remote_send_local_scatter", "linear"));
    for (const std::string name : {"gatherv", "scatterv"}) add(name, leaf(name, "allcomm", "linear"));
    add("scan", scan());
    add("exscan", intra("exscan", "recursive_doubling"));
    for (const std::string name : {"allgather", "allgatherv", "alltoall", "alltoallv", "alltoallw"})
      add("neighbor_" + name, leaf("neighbor_" + name, "allcomm", is_blocking_ ? "nb" : "linear"));
  }

 private:
  [[nodiscard]] std::string named(const std::string& name) const { return is_blocking_ ? name : "i" + name; }
  [[nodiscard]] Tree leaf(const std::string& name, std::string_view scope, std::string_view algorithm) const {
    return use(named(name), fmt::format("{}_{}{}", scope, is_blocking_ ? "" : "sched_", algorithm));
  }
  [[nodiscard]] Tree intra(const std::string& name, std::string_view algorithm) const {
    return leaf(name, "intra", algorithm);
  }

  [[nodiscard]] Tree two_level_or(Tree tree, const Tree& flat) const {
    return !is_blocking_ && has_nonblocking_barrier_ ? flat : on_two_levels(std::move(tree), flat);
  }

  [[nodiscard]] Tree scan() const {
    const Tree flat = intra("scan", "recursive_doubling");
    return two_level_or(either("is_node_consecutive=yes", intra("scan", "smp"), flat), flat);
  }

  [[nodiscard]] Tree barrier() const {
    if (!is_blocking_) return intra("barrier", "recursive_doubling");
    return on_two_levels(intra("barrier", "smp"), dissemination_barrier());
  }

  /// The two-level form has the same thresholds inside.
  [[nodiscard]] Tree bcast() const {
    const Tree binomial = intra("bcast", "binomial");
    const Tree ring = intra("bcast", "scatter_ring_allgather");
    const Tree medium = either("comm_size=pow2", intra("bcast", "scatter_recursive_doubling_allgather"), ring);
    const Tree large = either(fmt::format("avg_msg_size<{}", long_message), medium, ring);
    return two_level_or(intra("bcast", "smp"),
                        either("comm_size<=7", binomial, either("avg_msg_size<12288", binomial, large)));
  }

  [[nodiscard]] Tree reduction(const std::string& name, std::string_view halving, std::string_view whole) const {
    const Tree simple = intra(name, whole);
    const Tree large = either("is_op_built_in=yes", either("count<pow2", simple, intra(name, halving)), simple);
    Tree flat = either("avg_msg_size<=2048", simple, large);
    if (named(name) == "iallreduce") return flat;
    return two_level_or(either("is_commutative=yes", intra(name, "smp"), flat), flat);
  }

  [[nodiscard]] Tree allgather(const std::string& name) const {
    const Tree ring = intra(name, "ring");
    return either("comm_size=pow2",
                  either(fmt::format("total_msg_size<{}", long_message), intra(name, "recursive_doubling"), ring),
                  either("total_msg_size<81920", intra(name, "brucks"), ring));
  }

  [[nodiscard]] Tree alltoall(const std::string& name) const {
    const bool is_even = name == "alltoall";
    Tree apart = intra(name, is_blocking_ ? "scattered" : is_even ? "permuted_sendrecv" : "blocked");
    if (is_even) {
      const Tree large = either("avg_msg_size<=32768", apart, intra(name, "pairwise"));
      apart = either("comm_size<=7", large,
                     either(fmt::format("avg_msg_size<={}", is_blocking_ ? 256 : 2048), intra(name, "brucks"), large));
    }
    return either("is_sendbuf_inplace=yes", intra(name, is_blocking_ ? "pairwise_sendrecv_replace" : "inplace"), apart);
  }

  [[nodiscard]] Tree reduce_scatter(const std::string& name) const {
    const Tree doubling = intra(name, "recursive_doubling");
    Tree ordered = either("comm_size=pow2", intra(name, "noncommutative"), doubling);
    if (name == "reduce_scatter") ordered = either("is_block_regular=yes", ordered, doubling);
    return either("is_commutative=yes",
                  either(fmt::format("total_msg_size<{}", long_message), intra(name, "recursive_halving"),
                         intra(name, "pairwise")),
                  ordered);
  }

  [[nodiscard]] Default rooted(const std::string& name, std::string_view small, std::string_view large) const {
    return {.collective = named(name),
            .within_group = intra(name, "binomial"),
            .between_groups = either("total_msg_size<2048", leaf(name, "inter", small), leaf(name, "inter", large))};
  }

  bool is_blocking_;
  bool has_nonblocking_barrier_;
};

/// Every collective of MPICH 4.0 to 5.0. Those that collsim models follow libraries/mpich.yaml.
std::vector<Default> defaults(MpichReleases releases) {
  std::vector<Default> all;
  for (const bool is_blocking : {true, false}) Family(is_blocking, releases).add_to(all);
  return all;
}

/// MPICH aborts on a call that does not suit the algorithm, so such calls go to `usual`.
Tree guarded(Collective collective, const Algorithm& algorithm, const Tree& usual) {
  const CollectiveTraits& kind = traits(collective);
  const std::string_view name = find_offer(algorithm, collective)->mpich_name;
  Tree tree = name == "dissemination" ? dissemination_barrier() : use(kind.name, fmt::format("intra_{}", name));
  if (name.starts_with("reduce_scatter_"))
    tree = either("is_op_built_in=yes", either("count<pow2", usual, tree), usual);
  if (kind.reduces && !algorithm.keeps_order) tree = either("is_commutative=yes", tree, usual);
  // In place and with uneven blocks, it can abort on a copy that overlaps.
  if (collective == Collective::ReduceScatter && name == "pairwise") tree = either("is_block_regular=yes", tree, usual);
  if (collective == Collective::Alltoall) {
    tree = either("is_sendbuf_inplace=yes", usual, tree);
  } else if (algorithm.rank_counts == RankCounts::PowerOfTwo || name == "noncommutative") {
    tree = either("comm_size=pow2", tree, usual);
  }
  return algorithm.is_hierarchical() ? on_two_levels(tree, usual) : tree;
}

/// Tests each band's ends in turn. MPICH reads them as ints, so it cannot tell larger ones apart.
class Ladder {
 public:
  Ladder(std::string_view subject, const Tree& usual) : subject_(subject), usual_(usual) {}

  void add(std::int64_t from, std::int64_t below, Tree tree) {
    constexpr std::int64_t largest = std::numeric_limits<int>::max();
    if (from >= largest) return;
    if (from > end_) rungs_.push_back({fmt::format("{}<={}", subject_, from - 1), usual_});
    end_ = std::min(below, largest);
    rungs_.push_back({fmt::format("{}<={}", subject_, end_ - 1), std::move(tree)});
  }
  Tree finish() {
    rungs_.push_back({fmt::format("{}=any", subject_), usual_});
    return std::move(rungs_);
  }

 private:
  std::string_view subject_;
  const Tree& usual_;
  Tree rungs_;
  std::int64_t end_ = 0;
};

Tree by_size(Collective collective, const std::vector<SizeBand>& bands, const Tree& usual) {
  const SizeMeasure measure = measure_of(Target::Mpich, collective);
  if (measure == SizeMeasure::None) return guarded(collective, *bands.front().choice.algorithm, usual);
  Ladder sizes(measure == SizeMeasure::Total ? "total_msg_size" : "avg_msg_size", usual);
  for (const SizeBand& band : bands)
    sizes.add(band.from.value(), band.below.value(), guarded(collective, *band.choice.algorithm, usual));
  return sizes.finish();
}

Tree amended(Collective collective, const std::vector<RankBand>& bands, const Tree& usual) {
  Ladder ranks("comm_size", usual);
  for (const RankBand& band : bands) ranks.add(band.from, band.below, by_size(collective, band.sizes, usual));
  const Tree tuned = ranks.finish();
  // The parts of a two-level algorithm were simulated with the default rules, so MPICH's own communicators for a node
  // and for the leaders keep those. 5.0 takes `flat`, `node` and `node_roots` all for "not a parent", but fails any
  // test of ranks per node on its own communicators. A program's communicator is flat if it has one rank per node.
  const Tree flat{{"comm_avg_ppn<=1", tuned}, {"comm_size=any", usual}};
  return {{"comm_hierarchy=parent", tuned}, {"comm_hierarchy=flat", flat}, {"comm_hierarchy=any", usual}};
}

Json tree_json(const Tree& tree) {
  Json object = Json::object();
  for (const Branch& branch : tree) object[branch.test] = tree_json(branch.then);
  return object;
}

}  // namespace
}  // namespace mpich

void write_mpich_selection(std::ostream& out, const RuleTable& table, MpichReleases releases) {
  mpich::Tree root;
  for (const mpich::Default& usual : mpich::defaults(releases)) {
    mpich::Tree tree = usual.within_group;
    for (const auto& [collective, bands] : table) {
      if (collective == Collective::Barrier && releases == MpichReleases::From40) continue;
      if (traits(collective).name == usual.collective) tree = mpich::amended(collective, bands, tree);
    }
    if (!usual.between_groups.empty()) tree = {{"comm_type=intra", tree}, {"comm_type=inter", usual.between_groups}};
    root.push_back({"collective=" + usual.collective, std::move(tree)});
  }
  const std::string text = mpich::tree_json(root).dump(1) + '\n';
  // MPICH maps the file and reads it up to a zero byte, which is there only if the file ends inside a page.
  constexpr std::size_t smallest_page = 4096;
  out << text << (text.size() % smallest_page == 0 ? "\n" : "");
}

}  // namespace collsim
