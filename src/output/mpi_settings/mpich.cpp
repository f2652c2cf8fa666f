#include <nlohmann/json.hpp>

#include "collectives/registry.hpp"
#include "output/mpi_settings/export.hpp"
#include "output/mpi_settings/mpich_tree.hpp"
#include "output/sheet.hpp"

namespace collsim {
namespace mpich {
namespace {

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
