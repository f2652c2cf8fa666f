#include "collectives/registry.hpp"

#include <deque>
#include <random>

#include "collectives/nccl/algorithms.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

struct Registry {
  Registry() {
    for (const Algorithm& algorithm : all_algorithms()) enter(algorithm);
    for (const nccl::Pairing& pairing : nccl::all_pairings()) enter(pairing.algorithm);
  }
  void enter(const Algorithm& algorithm) {
    for (const Offer& offer : algorithm.offers)
      (algorithm.runs_on_gpus ? on_gpus : by_collective)[index(offer.collective)].push_back(&algorithm);
  }

  std::vector<std::vector<const Algorithm*>> by_collective{all_collectives().size()};
  std::vector<std::vector<const Algorithm*>> on_gpus{all_collectives().size()};
  std::deque<Algorithm> added;
};

Registry& registry() {
  static Registry all;
  return all;
}

}  // namespace

void register_algorithm(Algorithm algorithm) {
  if (algorithm.name.empty() || algorithm.offers.empty() || algorithm.steps == nullptr)
    throw InputError("an algorithm needs a name, a collective among its offers, and steps");
  if (algorithm.runs_on_gpus) throw InputError("only NCCL's own algorithms run on GPUs");
  if (algorithm.name.find_first_of(":, ") != std::string_view::npos || same_name(algorithm.name, "auto"))
    throw InputError("{} cannot be an algorithm's name", quote(algorithm.name));
  for (const Offer& offer : algorithm.offers) {
    if (is_nonblocking(offer.collective))
      throw InputError("offer the blocking form of {}; the non-blocking one shares its algorithms",
                       traits(offer.collective).name);
    const auto has_the_name = [&](const Algorithm* other) { return same_name(other->name, algorithm.name); };
    if (std::ranges::any_of(algorithms_for(offer.collective), has_the_name))
      throw InputError("{} has an algorithm {} already", traits(offer.collective).name, quote(algorithm.name));
  }
  algorithm.registration = std::uint64_t{std::random_device()()} << 1 | 1;
  registry().enter(registry().added.emplace_back(std::move(algorithm)));
}

void forget_algorithm(std::string_view name) {
  for (std::vector<const Algorithm*>& offered : registry().by_collective)
    std::erase_if(offered, [&](const Algorithm* one) { return one->registration != 0 && same_name(one->name, name); });
}

std::vector<const Algorithm*> registered_in(std::string_view text) {
  std::vector<const Algorithm*> named;
  if (registry().added.empty()) return named;
  const std::string lower = lower_case(text);
  for (const Algorithm& one : registry().added) {
    if (contains(algorithms_for(one.offers.front().collective), &one) && contains(lower, lower_case(one.name)))
      named.push_back(&one);
  }
  return named;
}

const std::vector<const Algorithm*>& algorithms_for(Collective collective) {
  return registry().by_collective[index(blocking_form(collective))];
}

const std::vector<const Algorithm*>& gpu_algorithms_for(Collective collective) {
  return registry().on_gpus[index(blocking_form(collective))];
}

const std::vector<const Algorithm*>& algorithms_for(const Shape& shape) {
  return shape.is_on_gpus() ? gpu_algorithms_for(shape.collective) : algorithms_for(shape.collective);
}

const Offer* find_offer(const Algorithm& algorithm, Collective collective) {
  for (const Offer& offer : algorithm.offers) {
    if (offer.collective == blocking_form(collective)) return &offer;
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
  for (const Algorithm* algorithm : gpu_algorithms_for(collective)) {
    if (same_name(algorithm->name, spelling)) return *algorithm;
  }
  throw InputError("{} has no algorithm {}. {}", traits(collective).name, quote(name), suggest(name, names));
}

}  // namespace collsim
