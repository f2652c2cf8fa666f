#include "collectives/registry.hpp"

#include "core/error.hpp"
#include "core/text.hpp"

namespace collsim {

const std::vector<const Algorithm*>& algorithms_for(Collective collective) {
  using Table = std::vector<std::vector<const Algorithm*>>;
  static const Table by_collective = [] {
    Table table(all_collectives().size());
    for (const Algorithm& algorithm : all_algorithms()) {
      for (const Offer& offer : algorithm.offers) table[index(offer.collective)].push_back(&algorithm);
    }
    return table;
  }();
  return by_collective[index(collective)];
}

const Offer* find_offer(const Algorithm& algorithm, Collective collective) {
  for (const Offer& offer : algorithm.offers) {
    if (offer.collective == collective) return &offer;
  }
  return nullptr;
}

const Algorithm& find_algorithm(Collective collective, std::string_view name) {
  const std::vector<const Algorithm*>& candidates = algorithms_for(collective);
  for (const Algorithm* algorithm : candidates) {
    if (algorithm->name == name) return *algorithm;
  }
  std::string spelling = lower_case(name);
  if (spelling.starts_with("neighbour")) spelling.erase(std::string_view("neighbo").size(), 1);
  std::vector<std::string> names;
  for (const Algorithm* algorithm : candidates) {
    if (same_name(algorithm->name, spelling)) return *algorithm;
    names.emplace_back(algorithm->name);
  }
  for (const Algorithm* algorithm : candidates) {
    const Offer* offer = find_offer(*algorithm, collective);
    for (const std::string_view alias : {offer->openmpi_name, offer->mpich_name}) {
      if (!alias.empty() && same_name(alias, spelling)) return *algorithm;
    }
  }
  throw InputError("{} has no algorithm {}. {}", traits(collective).name, quote(name), suggest(name, names));
}

}  // namespace collsim
