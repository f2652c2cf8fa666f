#include "programs/traffic.hpp"

#include <cmath>
#include <map>
#include <numbers>

#include "core/error.hpp"

namespace collsim {
namespace {

constexpr double most_messages_per_rank = 1 << 24;

Work work_of_rank(const Choice& choice, const Shape& shape, int rank) {
  Work work;
  double burst = 0;
  std::vector<bool> is_peer(shape.ranks);
  Steps steps = perform(choice, Call::of(shape, rank));
  while (const Step* next = steps.next()) {
    burst = next->kind == Step::Kind::PostSend || next->kind == Step::Kind::PostReceive ? burst + 0.5 : 0.5;
    work.in_flight = std::max(work.in_flight, burst);
    if (!next->sends()) continue;
    // Steps name the job's ranks, which go beyond those of a smaller communicator.
    if (index(next->to) >= is_peer.size()) is_peer.resize(2 * index(next->to) + 1);
    if (!is_peer[index(next->to)]) ++work.distinct_pairs;
    is_peer[index(next->to)] = true;
    work.largest_message = std::max(work.largest_message, next->source.size);
    work.merges_slices = work.merges_slices || next->channel.repeats > 1 || next->channel.pace == Pace::MergedSlices;
    if (++work.messages > most_messages_per_rank) {
      throw InputError("{} {} would send more than the limit of {} messages from one rank; use larger segments",
                       traits(shape.collective).name, to_string(choice), most_messages_per_rank);
    }
  }
  return work;
}

}  // namespace

std::vector<PairTraffic> traffic_of(int ranks, const std::function<Steps(int rank)>& steps_of, const Monitor& monitor) {
  std::vector<PairTraffic> all;
  for (int rank = 0; rank < ranks; ++rank) {
    monitor.throw_if_cancelled();
    std::map<Rank, PairTraffic> by_peer;
    Steps steps = steps_of(rank);
    while (const Step* next = steps.next()) {
      if (!next->sends()) continue;
      PairTraffic& pair = by_peer.try_emplace(next->to, PairTraffic{Rank{rank}, next->to}).first->second;
      ++pair.messages;
      pair.bytes += next->source.size;
    }
    for (const auto& [peer, pair] : by_peer) all.push_back(pair);
  }
  return all;
}

std::vector<PairTraffic> traffic_of(const Choice& choice, const Shape& shape, const Monitor& monitor) {
  return traffic_of(shape.ranks, [&](int rank) { return perform(choice, Call::of(shape, rank)); }, monitor);
}

Work estimate_work(const Choice& choice, const Shape& shape) {
  constexpr int most_samples = 60;
  constexpr double most_steps = 3e6;
  const int others = shape.ranks - 1;
  Work sample;
  int samples = 0;
  for (; samples < std::min(others, most_samples) && sample.messages < most_steps; ++samples) {
    // Steps of the golden ratio spread the sample without falling into step with a tree's powers of two.
    const int distance =
        others <= most_samples ? samples : static_cast<int>(others * std::fmod((samples + 1) * std::numbers::phi, 1.0));
    const Work one = work_of_rank(choice, shape, (shape.root + 1 + distance) % shape.ranks);
    sample = {.messages = sample.messages + one.messages,
              .in_flight = sample.in_flight + one.in_flight,
              .distinct_pairs = sample.distinct_pairs + one.distinct_pairs,
              .largest_message = std::max(sample.largest_message, one.largest_message),
              .merges_slices = sample.merges_slices || one.merges_slices};
  }
  const Work root = work_of_rank(choice, shape, shape.root);
  const auto scaled = [&](double sum) { return sum * others / std::max(1, samples); };
  return {.messages = root.messages + scaled(sample.messages),
          .in_flight = root.in_flight + scaled(sample.in_flight),
          .distinct_pairs = root.distinct_pairs + scaled(sample.distinct_pairs),
          .largest_message = std::max(root.largest_message, sample.largest_message),
          .merges_slices = root.merges_slices || sample.merges_slices};
}

}  // namespace collsim
