#include "output/mpi_settings/mpich_tree.hpp"

#include <fmt/core.h>

#include "core/text.hpp"

namespace collsim::mpich {
namespace {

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

}  // namespace

Tree use(std::string_view collective, std::string_view algorithm) {
  return {
      {fmt::format("algorithm=MPIR_{}{}_{}", upper_case(collective.substr(0, 1)), collective.substr(1), algorithm)}};
}

Tree dissemination_barrier() {
  Tree tree = use("barrier", "intra_k_dissemination");
  tree.front().then = {{"k=2"}};
  return tree;
}

Tree either(const std::string& test, Tree yes, Tree no) {
  const std::string subject = test.substr(0, test.find_first_of("<="));
  return {{test, std::move(yes)}, {subject + (test.ends_with("=yes") ? "=no" : "=any"), std::move(no)}};
}

Tree on_two_levels(Tree tree, const Tree& flat) {
  return either("comm_size=node_comm_size", flat, either("comm_hierarchy=parent", std::move(tree), flat));
}

std::vector<Default> defaults(MpichReleases releases) {
  std::vector<Default> all;
  for (const bool is_blocking : {true, false}) Family(is_blocking, releases).add_to(all);
  return all;
}

}  // namespace collsim::mpich
