// Any input gets a time or a refusal, and a time agrees with its own bound and range.

#include <cmath>

#include "core/text.hpp"
#include "platform/keys/keys.hpp"
#include "support/random_case.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

constexpr double rounding = 1 + 1e-9;

bool gives_a_sound_time(const RandomCase& asked) {
  const std::optional<Answer> answer = answer_if_buildable(asked);
  if (!answer) return false;
  SCOPED_TRACE(asked.describe());
  const Timing& timing = answer->time.timing;
  EXPECT_TRUE(std::isfinite(timing.max.value()));
  EXPECT_GE(in_us(timing.min), 0);
  EXPECT_LE(in_us(timing.min), in_us(timing.mean) * rounding);
  EXPECT_LE(in_us(timing.mean), in_us(timing.max) * rounding);
  EXPECT_LE(in_us(answer->low()), in_us(timing.max));
  EXPECT_GE(in_us(answer->high()), in_us(timing.max));
  EXPECT_LE(in_us(answer->bound.value_or(Seconds(0))), in_us(timing.max) * rounding);
  return true;
}

TEST(Law, ACallHasATimeInItsRangeAndAboveItsBound) {
  for_random_cases(1, [](Dice& dice) { return gives_a_sound_time(random_case(dice)); });
}

TEST(Law, AWorkloadHasATimeInItsRangeAndAboveItsBound) {
  for_random_cases(1, [](Dice& dice) {
    RandomCase asked = random_case(dice, {}, 32);
    asked.steps = random_steps(dice, asked);
    return gives_a_sound_time(asked);
  });
}

TEST(Law, AnOddValueIsRefusedOrGivesATime) {
  for_random_cases(1, [](Dice& dice) {
    RandomCase asked = random_case(dice, {}, 12);
    asked.call.size = std::min(asked.call.size, 64 * KiB);
    const std::string value =
        dice.word({"0",        "1",        "2",         "3",      "7",      "64",    "-1",
                   "0.5",      "1e30",     "nan",       "0.1%",   "100%",   "1ps",   "1000s",
                   "1kB/s",    "1000TB/s", "unlimited", "1",      "1TiB",   "yes",   "no",
                   "",         "[]",       "{}",        "[1, 2]", "{a: 1}", "node0", "[node0, node0]",
                   "imported", "tables",   "1:0",       "0/s",    "1/s"});
    asked.set.push_back(dice.among(platform_keys()).name + "=" + value);
    if (dice.one_in(3)) asked.steps = random_steps(dice, asked);
    try {
      EXPECT_TRUE(std::isfinite(answer_to(asked).high().value())) << asked.describe();
    } catch (const InputError& error) {
      EXPECT_STRNE(error.what(), "");
    } catch (const std::exception& error) {
      ADD_FAILURE() << error.what() << "\n" << asked.describe();
    }
    return true;
  });
}

/// No computation makes a call faster, and computation alone has no range. So the ends of the workload's range reach at
/// least those of the call. If the call hides behind the computation, or else follows it, they reach no further than
/// that.
TEST(Law, AWorkloadsRangeFollowsFromThatOfItsCall) {
  for_random_cases(0.5, [](Dice& dice) {
    RandomCase asked = random_case(dice, {.faults = false, .noise = false}, 32);
    const RandomCall call = random_step_call(dice, asked, asked.ranks);
    const bool is_started = !dice.one_in(4);
    asked.steps = {call.as_step(is_started ? ", start: a" : "")};
    if (is_started) asked.steps.emplace_back("{wait: a}");
    const std::optional<Answer> alone = answer_if_buildable(asked);
    if (!alone) return false;
    const Seconds computation = alone->max() * (dice.between(1, 30) / 10.0);
    asked.steps.insert(asked.steps.begin() + 1, fmt::format("{{compute: {}s}}", computation.value()));
    const Answer whole = answer_to(asked);
    SCOPED_TRACE(asked.describe());
    const bool is_hidden = is_started && (asked.is_on_gpus() || asked.value_of("messages.progress") == "background");
    for (const auto end : {&Answer::low, &Answer::high}) {
      const double of_call = in_us(std::invoke(end, *alone));
      const double of_whole = in_us(std::invoke(end, whole));
      const double longer = std::max(of_call, in_us(computation));
      // Starting a call keeps the rank busy for some microseconds.
      const double most = is_hidden ? longer + 3 : of_call + in_us(computation);
      EXPECT_GE(of_whole, 0.98 * longer);
      if (is_hidden || !is_started) {
        EXPECT_LE(of_whole, 1.02 * most);
      }
    }
    return true;
  });
}

}  // namespace
}  // namespace collsim::test
