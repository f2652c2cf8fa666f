// One call takes the same time however it is asked for. tests/python has the same for Python.

#include "cli/exec_support.hpp"
#include "support/random_case.hpp"

namespace collsim::test {
namespace {

RandomCase random_single_call(Dice& dice, Disturbances disturbances) {
  RandomCase asked = random_case(dice, disturbances, 24);
  asked.method = "single";
  asked.call = random_step_call(dice, asked, asked.ranks);
  return asked;
}

void expect_same_time(double time, const Answer& of_run, double share, const RandomCase& asked) {
  EXPECT_NEAR(time, in_us(of_run.max()), share * in_us(of_run.max()) + 1e-6) << asked.describe();
}

TEST(Law, RunAWorkloadAndTheSimulatorAgree) {
  for_random_cases(1, [](Dice& dice) {
    RandomCase asked = random_single_call(dice, {});
    const std::optional<Answer> of_run = answer_if_buildable(asked);
    if (!of_run) return false;
    const RandomCall& call = asked.call;
    const Result result = Simulator(asked.platform, asked.set, COLLSIM_BUILD)
                              .simulate({.collective = call.collective,
                                         .ranks = asked.ranks,
                                         .bytes = call.size,
                                         .algorithm = call.algorithm,
                                         .ppn = asked.ppn,
                                         .root = call.root.value_or(0),
                                         .library = asked.library,
                                         .method = "single"});
    expect_same_time(in_us(result.t_max), *of_run, 1e-9, asked);
    asked.steps = {call.as_step()};
    const Answer of_workload = answer_to(asked);
    expect_same_time(in_us(of_workload.max()), *of_run, 1e-9, asked);
    EXPECT_NEAR(in_us(of_workload.high()), in_us(of_run->high()), 1e-6 * in_us(of_run->high())) << asked.describe();
    return true;
  });
}

/// Of the kind that SMPI can run.
RandomCase random_mpi_call(Dice& dice) {
  while (true) {
    RandomCase asked = random_single_call(dice, {.noise = false});
    if (!asked.is_on_gpus() && !make_platform(asked.platform, asked.set).fabric.routes_by_load()) return asked;
  }
}

TEST(Law, AProgramUnderExecAgrees) {
  for_random_cases(0.2, [](Dice& dice) {
    RandomCase asked = random_mpi_call(dice);
    // The program has no code for two patterns, and on one rank the third is a copy and no message.
    while (asked.call.collective == "halo" || asked.call.collective == "exchange" ||
           (asked.call.collective == "sendrecv" && asked.ranks == 1))
      asked.call = random_step_call(dice, asked, asked.ranks);
    asked.call.size = asked.call.size / 4 * 4;
    // A forced algorithm would hold for the parts of the call too.
    asked.call.algorithm = "auto";
    const std::optional<Answer> of_run = answer_if_buildable(asked);
    if (!of_run) return false;
    const ExecResult result = run(
        ExecRequest{.command = {program_path("one_call"), asked.call.collective,
                                std::to_string(asked.call.size.value()), std::to_string(asked.call.root.value_or(0))},
                    .ranks = asked.ranks,
                    .ppn = asked.ppn,
                    .library = asked.library,
                    .platform = {.name = asked.platform, .set = asked.set},
                    .diverts_output = true},
        {.prefix = COLLSIM_BUILD});
    EXPECT_EQ(result.failure, std::nullopt) << asked.describe();
    expect_same_time(in_us(result.profile.time), *of_run, 0.02, asked);
    return true;
  });
}

TEST(Law, AWorkloadUnderSmpiAgrees) {
  for_random_cases(0.2, [](Dice& dice) {
    RandomCase asked = random_mpi_call(dice);
    asked.steps = random_steps(dice, asked);
    const std::optional<Answer> on_flow = answer_if_buildable(asked);
    if (!on_flow) return false;
    asked.engine = "smpi";
    if (const std::optional<Answer> on_smpi = answer_if_buildable(asked))
      expect_same_time(in_us(on_smpi->max()), *on_flow, 0.02, asked);
    return true;
  });
}

}  // namespace
}  // namespace collsim::test
