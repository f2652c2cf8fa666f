#include <map>
#include <random>

#include "engines/flow/max_min.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

struct Transfer {
  Rank from;
  Rank to;
  Seconds start;
  double bytes;
  Seconds end = flow::never;
};

/// Max-min fairness by its definition: all rates rise together, and each stops when a link of its path is full.
std::vector<double> fair_rates(const Machine& machine, const std::vector<Transfer*>& active) {
  std::vector<double> rates(active.size());
  std::vector<bool> fixed(active.size());
  while (std::ranges::count(fixed, false) > 0) {
    std::map<LinkId, std::pair<double, int>> used_and_rising;
    for (std::size_t nth = 0; nth < active.size(); ++nth) {
      for (const auto [link, subflows] : machine.path(active[nth]->from, active[nth]->to).hops) {
        used_and_rising[link].first += rates[nth];
        used_and_rising[link].second += fixed[nth] ? 0 : 1;
      }
    }
    const auto room = [&](LinkId link) {
      return (machine.capacity(link).value() - used_and_rising[link].first) / used_and_rising[link].second;
    };
    LinkId tightest{-1};
    for (const auto& [link, use] : used_and_rising) {
      if (use.second > 0 && (tightest == LinkId{-1} || room(link) < room(tightest))) tightest = link;
    }
    for (std::size_t nth = 0; nth < active.size(); ++nth) {
      if (fixed[nth]) continue;
      rates[nth] += room(tightest);
      fixed[nth] = std::ranges::count(machine.path(active[nth]->from, active[nth]->to).hops, tightest, &Hop::link) > 0;
    }
  }
  return rates;
}

void play_naively(const Machine& machine, std::vector<Transfer>& transfers) {
  for (Seconds now; now != flow::never;) {
    std::vector<Transfer*> active;
    Seconds next = flow::never;
    for (Transfer& transfer : transfers) {
      if (transfer.start > now) next = std::min(next, transfer.start);
      if (transfer.start <= now && transfer.end == flow::never) active.push_back(&transfer);
    }
    const std::vector<double> rates = fair_rates(machine, active);
    for (std::size_t nth = 0; nth < active.size(); ++nth)
      next = std::min(next, now + Seconds(active[nth]->bytes / rates[nth]));
    for (std::size_t nth = 0; nth < active.size(); ++nth) {
      active[nth]->bytes -= rates[nth] * (next - now).value();
      if (active[nth]->bytes < 1e-4) active[nth]->end = next;
    }
    now = next;
  }
}

void play_with_sharing(const Machine& machine, std::vector<Transfer>& transfers) {
  flow::MaxMinSharing sharing(machine);
  std::size_t next = 0;
  for (Seconds now; now != flow::never;
       now = std::min(sharing.next_end(), next < transfers.size() ? transfers[next].start : flow::never)) {
    std::vector<flow::MessageId> ended;
    sharing.collect_ended(now, ended);
    for (const flow::MessageId id : ended) transfers[index(id)].end = now;
    for (; next < transfers.size() && transfers[next].start <= now; ++next) {
      sharing.start(sharing.reserve(transfers[next].from, transfers[next].to), static_cast<flow::MessageId>(next),
                    transfers[next].bytes, now);
    }
    sharing.settle(now);
  }
}

TEST(Sharing, IncrementalSolvingEqualsSolvingAfresh) {
  std::mt19937 random(7);
  for (int round = 0; round < 60; ++round) {
    const int nodes = 3 + static_cast<int>(random() % 30);
    const Job job = make_job({.collective = "barrier",
                              .algorithm = "auto",
                              .ranks = nodes,
                              .ppn = 1,
                              .bytes = {},
                              .platform = "fdr-fat-tree",
                              .set = {"fabric.radix=6", fmt::format("fabric.oversubscription={}", 1 + round % 2)}});
    std::vector<Transfer> expected;
    Seconds start;
    // Few distinct sizes and times, so that ties are common.
    for (int count = 0; count < 60; ++count) {
      const int from = static_cast<int>(random() % nodes);
      if (random() % 3 == 0) start += 10 * microsecond;
      expected.push_back({Rank{from}, static_cast<Rank>((from + 1 + random() % (nodes - 1)) % nodes), start,
                          1e5 * static_cast<double>(1 + random() % 4)});
    }
    std::vector<Transfer> actual = expected;
    play_naively(*job.machine, expected);
    play_with_sharing(*job.machine, actual);
    for (std::size_t nth = 0; nth < actual.size(); ++nth)
      ASSERT_NEAR(in_us(actual[nth].end), in_us(expected[nth].end), 1e-4) << "round " << round << ", transfer " << nth;
  }
}

}  // namespace
}  // namespace collsim::test
