#include "collectives/choice.hpp"

#include <algorithm>

#include "collectives/common/libnbc.hpp"
#include "collectives/library.hpp"
#include "collectives/nccl/algorithms.hpp"
#include "collectives/registry.hpp"
#include "collectives/transcript.hpp"
#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

bool is_trivial(const Shape& shape) { return shape.ranks == 1 || shape.is_empty(); }

Steps alone(Call call) {
  if (call.collective == Collective::Bcast || call.collective == Collective::Exscan || call.input.empty()) co_return;
  co_yield step::copy(call.input, call.output.first(call.input.size));
}

[[noreturn]] void refuse_foreign(const Algorithm& algorithm, const Shape& shape) {
  throw InputError("{} {} is {}", traits(shape.collective).name, algorithm.name,
                   algorithm.runs_on_gpus ? "NCCL's, and needs a platform with GPUs, such as dgx-a100"
                                          : "an algorithm of MPI, and not of NCCL");
}

std::vector<Shape> working_parts(const Algorithm& algorithm, const Shape& shape) {
  if (algorithm.parts == nullptr || is_trivial(shape)) return {};
  std::vector<Shape> parts = algorithm.parts(shape);
  std::erase_if(parts, is_trivial);
  return parts;
}

}  // namespace

bool set_parameter(Choice& choice, std::string_view name, std::string_view value) {
  const Parameters& has = choice.algorithm->parameters;
  if (name == "segment" && has.segment) {
    choice.tuning.segment = parse_size(value);
  } else if (name == "radix" && has.radix) {
    choice.tuning.radix = parse_count(value, 2, max_ranks);
  } else if (name == "fanout" && has.fanout) {
    choice.tuning.fanout = parse_count(value, 1, max_ranks);
  } else if (name == "window" && has.window) {
    choice.tuning.window = parse_count(value, 0, max_ranks);
  } else {
    return false;
  }
  return true;
}

std::vector<std::string> list_parameters(const Choice& choice) {
  const Parameters& has = choice.algorithm->parameters;
  std::vector<std::string> settings;
  if (has.segment) settings.push_back("segment=" + format_size_tightly(choice.tuning.segment));
  if (has.radix) settings.push_back(fmt::format("radix={}", choice.tuning.radix));
  if (has.fanout) settings.push_back(fmt::format("fanout={}", choice.tuning.fanout));
  if (has.window) settings.push_back(fmt::format("window={}", choice.tuning.window));
  return settings;
}

Choice parse_choice(Collective collective, std::string_view text) {
  const std::vector<std::string_view> pieces = split(text, ':');
  const Algorithm& algorithm = find_algorithm(collective, pieces.front());
  Choice choice{&algorithm, algorithm.defaults};
  for (const std::string_view piece : std::span(pieces).subspan(1)) {
    const std::vector<std::string_view> sides = split(piece, '=');
    if (sides.size() != 2 || !set_parameter(choice, sides[0], sides[1])) {
      const std::vector<std::string> known = list_parameters(choice);
      throw InputError("{} is not a setting of {}, which has {}", quote(piece), algorithm.name,
                       known.empty() ? "none" : join(known, " and "));
    }
  }
  return choice;
}

Choice parse_choice(const Shape& shape, std::string_view text) {
  if (!shape.is_on_gpus()) return parse_choice(shape.collective, text);
  if (gpu_algorithms_for(shape.collective).empty()) return shape.library->choose(shape);
  std::vector<std::string> names;
  for (const Algorithm* algorithm : gpu_algorithms_for(shape.collective)) {
    if (same_name(algorithm->name, text)) return {.algorithm = algorithm};
    names.emplace_back(algorithm->name);
  }
  if (const Choice best = nccl::cheapest(shape, lower_case(text) + "-"); best.algorithm != nullptr) return best;
  throw InputError("NCCL's {} has no algorithm {}. {}", traits(shape.collective).name, quote(text),
                   suggest(text, names));
}

std::string to_string(const Choice& choice) {
  const std::vector<std::string> usual = list_parameters({choice.algorithm, choice.algorithm->defaults});
  std::string text(choice.algorithm->name);
  for (const std::string& setting : list_parameters(choice)) {
    if (!contains(usual, setting)) text += ":" + setting;
  }
  return text;
}

bool fits(const Algorithm& algorithm, int ranks) {
  switch (algorithm.rank_counts) {
    case RankCounts::Even: return ranks % 2 == 0 || ranks == 1;
    case RankCounts::PowerOfTwo: return is_power_of_two(ranks);
    case RankCounts::Two: return ranks == 2;
    default: return true;
  }
}

std::string_view describe(RankCounts counts) {
  switch (counts) {
    case RankCounts::Even: return "an even number of ranks";
    case RankCounts::PowerOfTwo: return "a power-of-two number of ranks";
    case RankCounts::Two: return "exactly 2 ranks";
    default: return "any number of ranks";
  }
}

Choice resolve(Choice wanted, const Shape& shape, std::vector<std::string>* reasons) {
  if (is_trivial(shape)) return wanted;
  const Algorithm& algorithm = *wanted.algorithm;
  if (algorithm.runs_on_gpus != shape.is_on_gpus()) [[unlikely]]
    refuse_foreign(algorithm, shape);
  Shape tuned = shape;
  tuned.tuning = wanted.tuning;
  const bool ranks_fit = fits(algorithm, shape.ranks);
  if (ranks_fit && (algorithm.too_small == nullptr || !algorithm.too_small(tuned))) return wanted;

  const std::string_view name = traits(shape.collective).name;
  if (algorithm.fallback.empty()) {
    throw InputError("{} {} needs {}, not {}", name, algorithm.name, describe(algorithm.rank_counts), shape.ranks);
  }
  const Algorithm& fallback = find_algorithm(shape.collective, algorithm.fallback);
  if (reasons != nullptr) {
    reasons->push_back(fmt::format("{} {} falls back to {} {} {}", name, algorithm.name, fallback.name,
                                   ranks_fit ? "when" : "without",
                                   ranks_fit ? algorithm.too_small_when : describe(algorithm.rank_counts)));
  }
  Choice next{&fallback, fallback.defaults};
  if (fallback.parameters.segment) next.tuning.segment = wanted.tuning.segment;
  return resolve(next, shape, reasons);
}

std::vector<Choice> fitting_choices(const Shape& shape) {
  std::vector<Choice> choices;
  for (const Algorithm* algorithm : algorithms_for(shape)) {
    if (algorithm->is_for_nonblocking && !shape.is_nonblocking) continue;
    const Choice choice{.algorithm = algorithm, .tuning = algorithm->defaults};
    if (algorithm->has_its_levels_in(shape) && fits(*algorithm, shape.ranks) && resolve(choice, shape) == choice)
      choices.push_back(choice);
  }
  return choices;
}

Steps perform(Choice wanted, Call call) {
  if (call.is_empty()) return {};
  if (call.ranks == 1) return alone(call);
  const Choice actual = resolve(wanted, call);
  call.tuning = actual.tuning;
  Steps steps = actual.algorithm->steps(call);
  if (Transcript* transcript = wanted.algorithm->registration != 0 ? Transcript::listening() : nullptr) {
    transcript->keep(wanted, call, std::move(steps));
    return {};
  }
  if (call.is_nonblocking) steps = with_nonblocking_messages(std::move(steps));
  return std::move(steps).in(call.communicator != nullptr ? call.communicator->context() : Context::World);
}

Steps perform(std::string_view name, const Call& call) {
  const Algorithm& algorithm = find_algorithm(call.collective, name);
  return perform({&algorithm, algorithm.defaults}, call);
}

Steps perform(const Call& call) { return perform(call.library->choose(call), call); }

Cost cost_of(Choice wanted, Shape shape) {
  if (is_trivial(shape)) return {};
  const Choice actual = resolve(wanted, shape);
  shape.tuning = actual.tuning;
  const std::vector<Shape> parts = working_parts(*actual.algorithm, shape);
  Cost sum = actual.algorithm->cost != nullptr ? actual.algorithm->cost(shape) : Cost{};
  for (const Shape& part : parts) sum += cost_of(shape.library->choose(part), part);
  // Ranks that finish one part early start the next, so a sum of parts is a bound.
  return sum.exact_if(parts.size() <= 1);
}

std::string fallback_note(std::string_view fallback) { return fmt::format("Fallback: {}.", fallback); }

Decision decide(Choice wanted, const Shape& shape) {
  Decision decision{.wanted = wanted};
  decision.actual = resolve(wanted, shape, &decision.fallbacks);
  for (const Shape& part : working_parts(*decision.actual.algorithm, shape)) {
    const Decision inner = decide(shape.library->choose(part), part);
    append(decision.fallbacks, inner.fallbacks);
    decision.parts.push_back(fmt::format("{} {}", traits(part.collective).name, to_string(inner.actual)));
    if (!inner.parts.empty()) decision.parts.back() += fmt::format(" ({})", join(inner.parts, ", "));
  }
  return decision;
}

}  // namespace collsim
