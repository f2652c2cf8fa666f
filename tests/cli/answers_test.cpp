#include <absl/strings/str_split.h>

#include "support/support.hpp"

namespace collsim::test {
namespace {

TEST(Answers, AreASentenceOrTwoOneTableAndAFewLinesUntilNotesAreAskedFor) {
  for (const std::string command :
       {"run --collective allreduce,bcast --ranks 32,64 --sizes 8,1MiB --engine flow",
        "run solver-iteration --engine flow", "run llama3-8b", "sweep llama3-8b --training tensor=auto",
        "tune --collective bcast --ranks 32 --sizes 8,64KiB", "validate FORUM --hardware FDR --engine hockney",
        "fit FORUM --benchmark gatherv"}) {
    const std::string brief = collsim(command).output;
    const std::vector<std::string> parts = absl::StrSplit(brief, "\n\n");
    ASSERT_EQ(parts.size(), 3U) << brief;
    EXPECT_THAT(parts[0], Not(testing::StartsWith(" ")));
    EXPECT_THAT(parts[1], testing::StartsWith("  "));
    EXPECT_LE(std::ranges::count(parts[2], '\n'), 2) << brief;
    EXPECT_THAT(collsim(command + " --notes").output,
                AllOf(testing::StartsWith(parts[0] + "\n\n" + parts[1]), Not(HasSubstr("--notes"))));
  }
}

TEST(Answers, StateASavingWithItsCurrency) {
  const Scratch scratch;
  const std::string study =
      scratch.write("study.yaml",
                    "{collective: barrier, ranks: 8, platform: ideal, set: {prices.currency: EUR}, "
                    "sweep: {prices.node: [150000, 100000]}}");
  EXPECT_THAT(collsim_json("sweep " + study)["recommendation"]["sentence"].get<std::string>(),
              HasSubstr("it saves 400,000 EUR (33%), and takes the same time"));
}

TEST(Answers, HelpStartsWithWhatMostPeopleWant) {
  EXPECT_THAT(collsim("").output, HasSubstr("collsim validate imb.txt"));
  const std::string help = collsim("run --help").output;
  EXPECT_LT(help.find("--platform"), help.find("Rarer options"));
  EXPECT_LT(help.find("Rarer options"), help.find("--fanout"));
}

}  // namespace
}  // namespace collsim::test
