#include "programs/recording/stretches.hpp"

#include <algorithm>
#include <map>

#include "collectives/rounds.hpp"
#include "core/lists.hpp"
#include "core/random.hpp"

namespace collsim {
namespace {

constexpr std::int64_t most_stretches = 2048;
constexpr std::int64_t most_ends_kept = 1 << 22;
// For a stretch's length.
constexpr double seconds_per_call = 1e-6;
constexpr double seconds_per_byte = 2e-10;

}  // namespace

StretchFinder::StretchFinder(const Archive& archive) : archive_(archive) {
  std::int64_t collectives = 0;
  CallReader reader(archive.store, archive.calls_of_ranks.front());
  while (const RecordedCall* call = reader.next()) collectives += is_on_all_ranks(*call) ? 1 : 0;
  stride_ = 1 + collectives / std::min(most_stretches, most_ends_kept / archive.ranks());
  candidates_.resize(collectives / stride_ + 1, {.stretch = {.ends = std::vector<std::int64_t>(archive.ranks())}});
}

bool StretchFinder::is_on_all_ranks(const RecordedCall& call) const {
  return call.kind == RecordedCall::Kind::Collective &&
         std::ssize(archive_.members_of(call.channel)) == archive_.ranks();
}

void StretchFinder::add(int rank, std::int64_t position, const RecordedCall& call) {
  own_.length += call.computation + seconds_per_call + seconds_per_byte * call.size.real();
  // Polls, and the order in which requests end, depend on timing.
  if (call.kind != RecordedCall::Kind::Poll)
    own_.pattern += mix(mix(mix(index(call.kind), index(call.collective)), call.peer), rank);
  own_.requests += call.is_pending() ? 1 : call.kind == RecordedCall::Kind::Wait ? -1 : 0;
  if (call.sends()) own_.in_flight += mix(mix(mix(0, rank), call.peer), call.channel);
  if (call.receives()) own_.in_flight -= mix(mix(mix(0, call.peer), rank), call.channel);
  if (is_on_all_ranks(call) && ++own_.collectives % stride_ == 0 && own_.candidate + 1 < candidates_.size())
    end_candidate(rank, position + 1);
  if (position + 1 < archive_.calls_of_ranks[rank].end) return;
  end_candidate(rank, position + 1);
  own_ = {};
}

void StretchFinder::end_candidate(int rank, std::int64_t end) {
  Candidate& candidate = candidates_[own_.candidate++];
  candidate.stretch.ends[rank] = end;
  candidate.stretch.pattern += std::exchange(own_.pattern, 0);
  candidate.stretch.length = std::max(candidate.stretch.length, std::exchange(own_.length, 0));
  candidate.in_flight += own_.in_flight;
  candidate.has_requests = candidate.has_requests || own_.requests > 0;
}

std::vector<Stretch> StretchFinder::finish() {
  std::vector<Stretch> stretches;
  Stretch carried;
  for (Candidate& candidate : candidates_) {
    candidate.stretch.pattern += carried.pattern;
    candidate.stretch.length += carried.length;
    carried = std::move(candidate.stretch);
    if (candidate.in_flight == 0 && !candidate.has_requests) stretches.push_back(std::exchange(carried, {}));
  }
  return stretches;
}

std::vector<SampledStretch> sample_of(const std::vector<Stretch>& stretches, int most) {
  const auto length_of = [&](std::size_t stretch) { return stretches[stretch].length; };
  std::map<std::uint64_t, std::vector<std::size_t>> by_pattern;
  for (std::size_t nth = 0; nth < stretches.size(); ++nth) by_pattern[stretches[nth].pattern].push_back(nth);
  std::vector<SampledStretch> sample;
  for (auto& [pattern, alike] : by_pattern) {
    std::ranges::stable_sort(alike, {}, length_of);
    const double total = sum_of(alike, length_of);
    for (std::size_t first = 0, end = 0; first < alike.size(); first = end) {
      double sum = length_of(alike[end++]);
      while (end < alike.size() && most != all_rounds && sum + length_of(alike[end]) <= total / most)
        sum += length_of(alike[end++]);
      const std::size_t middle = alike[(first + end) / 2];
      sample.push_back({.stretch = middle, .weight = sum / length_of(middle)});
    }
  }
  std::ranges::sort(sample, {}, &SampledStretch::stretch);
  return sample;
}

}  // namespace collsim
