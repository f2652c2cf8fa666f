#include "collectives/communicator.hpp"

#include <set>

#include "engines/flow/flow_engine.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

std::vector<int> members_of(const Communicator& group) {
  std::vector<int> members(group.size());
  for (int rank = 0; rank < group.size(); ++rank) members[rank] = static_cast<int>(group.member(rank));
  return members;
}

/// Twelve ranks dealt in turn to four nodes, of which two share each leaf.
Job cyclic_job() {
  return make_job({.collective = "barrier",
                   .ranks = 12,
                   .ppn = 3,
                   .platform = "fdr-fat-tree",
                   .set = {"fabric.radix=4", "placement.policy=cyclic"}});
}

TEST(Communicator, SplitsByLocalityToAnyDepth) {
  const Job job = cyclic_job();
  const Communicator& world = job.program->world();
  EXPECT_THAT(members_of(world.split(Locality::Node, 6)), ElementsAre(2, 6, 10));
  EXPECT_EQ(world.split(Locality::Node, 6).rank_from_parent(6), 1);
  EXPECT_THAT(members_of(world.split(Locality::Leaf, 6)), ElementsAre(2, 3, 6, 7, 10, 11));
  const Communicator& leaders = world.leaders(Locality::Node);
  EXPECT_THAT(members_of(leaders), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(members_of(leaders.split(Locality::Leaf, 3)), ElementsAre(2, 3));
  EXPECT_THAT(members_of(leaders.leaders(Locality::Leaf)), ElementsAre(0, 2));
  EXPECT_TRUE(leaders.is_divided_by(Locality::Leaf));
  EXPECT_FALSE(leaders.is_divided_by(Locality::Node));
}

TEST(Communicator, ThoseThatShareARankHaveDifferentContexts) {
  const Job job = cyclic_job();
  const Communicator& world = job.program->world();
  const Communicator rows(world, {Rank{5}, Rank{0}, Rank{4}}, 0);
  const Communicator columns(world, {Rank{0}, Rank{1}}, 1);
  EXPECT_THAT(members_of(rows.split(Locality::Node, 1)), ElementsAre(0, 4));
  std::vector<const Communicator*> all{&world, &rows, &columns};
  for (std::size_t nth = 0; nth < 3 + 3 * 6; ++nth) {
    for (const Locality locality : {Locality::Socket, Locality::Node, Locality::Leaf})
      all.insert(all.end(), {&all[nth]->split(locality, 0), &all[nth]->leaders(locality)});
  }
  std::set<Context> contexts;
  for (const Communicator* communicator : all) contexts.insert(communicator->context());
  EXPECT_EQ(contexts.size(), all.size());
}

Region bytes_of(std::int64_t size) { return {.size = Bytes(size)}; }

Steps just(Step step) { co_yield step; }

/// Rank 0 sends 1000 bytes in one context and 9000 in another. Rank 1 posts for them in the opposite order, each as a
/// request, and times the wait for the small one.
Steps crossing_messages(int rank) {
  constexpr Context small{1};
  constexpr Context large{2};
  if (rank == 0) {
    co_yield just(step::send(bytes_of(1000), Rank{1})).in(small);
    co_yield just(step::send(bytes_of(9000), Rank{1})).in(large);
    co_return;
  }
  co_yield just(step::post_receive(bytes_of(9000), Rank{0})).in(large).in(RequestId{1});
  co_yield just(step::post_receive(bytes_of(1000), Rank{0})).in(small).in(RequestId{2});
  co_yield step::start_clock;
  co_yield just(step::wait_all()).in(RequestId{2});
  co_yield step::stop_clock;
  co_yield step::start_clock;
  co_yield just(step::wait_all()).in(RequestId{1});
  co_yield step::stop_clock;
}

TEST(Steps, MatchWithinTheirContextAndWaitWithinTheirRequest) {
  const Job job =
      make_job({.collective = "barrier", .set = {"messages.one_at_a_time=no", "messages.inter_node.eager_below=0"}});
  const Clocks clocks = play_on_flow({*job.machine, crossing_messages});
  // α = 1 us and β = 1 ns per byte.
  ASSERT_EQ(clocks.laps.size(), 2);
  EXPECT_NEAR(in_us(clocks.laps[0]), 2, 1e-6);
  EXPECT_NEAR(in_us(clocks.laps[1]), 10, 1e-6);
}

}  // namespace
}  // namespace collsim::test
