#include "analysis/locate/coverage.hpp"

#include <algorithm>
#include <map>

#include "core/random.hpp"

namespace collsim {

Coverage coverage_of(const Wiring& wiring, const std::vector<PairRun>& runs) {
  constexpr float fully_used = 0.75F;
  const std::vector<Part>& parts = wiring.parts();
  // A digest of each part's pairs and directions, and the largest share of it that any of them needs.
  std::vector<std::uint64_t> digests(parts.size());
  std::vector<float> shares(parts.size());
  for (std::size_t nth = 0; nth < runs.size(); ++nth) {
    const PairPath path = wiring.path(runs[nth].hosts, runs[nth].rail);
    for (const auto& [part, times] : path.uses) {
      digests[part] = mix(digests[part], 4 * nth + (times.there > 0 ? 2 : 0) + (times.back > 0 ? 1 : 0));
      shares[part] = std::max({shares[part], times.there / path.bottleneck.there, times.back / path.bottleneck.back});
    }
  }
  Coverage coverage;
  std::map<std::uint64_t, std::size_t> group_of;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const bool is_cable = parts[part].kind == Part::Kind::Cable;
    coverage.cables += is_cable ? 1 : 0;
    if (shares[part] == 0) {
      coverage.not_covered.push_back(parts[part]);
      continue;
    }
    if (shares[part] < fully_used) coverage.with_spare_capacity.push_back(parts[part]);
    const auto [group, is_new] = group_of.try_emplace(digests[part], coverage.inseparable.size());
    (is_new ? coverage.inseparable.emplace_back() : coverage.inseparable[group->second]).push_back(parts[part]);
  }
  std::erase_if(coverage.inseparable, [](const std::vector<Part>& group) { return group.size() == 1; });
  return coverage;
}

}  // namespace collsim
