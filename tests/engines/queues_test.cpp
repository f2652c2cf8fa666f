#include <map>
#include <random>
#include <ranges>
#include <set>

#include "engines/flow/event_queue.hpp"
#include "engines/flow/flow_heap.hpp"
#include "engines/flow/pair_table.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

TEST(FlowHeaps, GiveMessagesInOrderOfTheirMarks) {
  std::mt19937 random(3);
  flow::FlowHeaps heaps;
  flow::FlowHeaps::Heap heap;
  std::map<flow::MessageId, double> marks;
  for (int number = 0; number < 4000 || !marks.empty(); ++number) {
    if (number < 4000 && (marks.empty() || random() % 5 < 3)) {
      heaps.push(heap, flow::MessageId{number},
                 marks[flow::MessageId{number}] = number + static_cast<double>(random() % 300));
      continue;
    }
    const double least = std::ranges::min(std::views::values(marks));
    ASSERT_EQ(heaps.least_mark(heap), least);
    ASSERT_EQ(marks.extract(heaps.pop(heap)).mapped(), least);
  }
  EXPECT_TRUE(heap.empty());
}

TEST(EventQueue, GivesEventsInOrderOfTime) {
  std::mt19937 random(4);
  flow::EventQueue<int> queue;
  std::multiset<int> waiting;
  for (int now = 0; now < 3000; ++now) {
    for (std::size_t count = now < 2000 ? random() % 4 : 0; count > 0; --count) {
      const int time = *waiting.insert(now + static_cast<int>(random() % 200));
      queue.push(Seconds(time), time);
    }
    queue.pop_until(Seconds(now), [&](int time) { EXPECT_EQ(time, waiting.extract(waiting.begin()).value()); });
    ASSERT_EQ(queue.next_time([](int) {}), waiting.empty() ? flow::never : Seconds(*waiting.begin()));
  }
  EXPECT_THAT(waiting, IsEmpty());
}

TEST(EventQueue, KeepsTheOrderOfMoreEventsThanItsHeapHolds) {
  std::mt19937 random(5);
  flow::EventQueue<int> queue;
  std::vector<int> pushed(100'000);
  for (int& nanoseconds : pushed) {
    nanoseconds = static_cast<int>(random() % 1'000'000);
    queue.push(Seconds(1e-9 * nanoseconds), nanoseconds);
  }
  std::vector<int> popped;
  for (Seconds now; (now = queue.next_time([](int) {})) != flow::never;)
    queue.pop_until(now, [&](int nanoseconds) { popped.push_back(nanoseconds); });
  std::ranges::sort(pushed);
  EXPECT_TRUE(popped == pushed);
}

TEST(PairTable, HoldsWhatAMapHolds) {
  std::mt19937 random(6);
  flow::PairTable<int> table;
  std::map<std::pair<Rank, Rank>, int> expected;
  for (int turn = 0; turn < 50'000; ++turn) {
    const flow::Pair pair{.from = static_cast<Rank>(random() % 60), .to = static_cast<Rank>(random() % 60)};
    const auto known = expected.find({pair.from, pair.to});
    const int* found = table.find(pair);
    ASSERT_EQ(found != nullptr ? *found : -1, known != expected.end() ? known->second : -1);
    if (found == nullptr) {
      table.add(pair) = expected[{pair.from, pair.to}] = turn;
    } else {
      table.erase(pair);
      expected.erase(known);
    }
  }
  EXPECT_EQ(table.size(), expected.size());
}

}  // namespace
}  // namespace collsim::test
