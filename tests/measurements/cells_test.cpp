#include "measurements/columns/cells.hpp"

#include "support/support.hpp"

namespace collsim::test {
namespace {

// RFC 4180, section 2.
TEST(Cells, InQuotesMayHoldDelimitersAndDoubledQuotes) {
  EXPECT_THAT(split_cells(R"("1,5", "say ""hi""",,"",x,,)", ','), ElementsAre("1,5", R"(say "hi")", "", "", "x"));
  EXPECT_THAT(split_cells("\t\"a\tb\"\t\t\"c\"\td", '\t'), ElementsAre("", "a\tb", "", "c", "d"));
}

TEST(Cells, AreSeparatedByAnyRunOfWhiteSpace) {
  EXPECT_THAT(split_cells(" \"Size (B)\" \t \"\"  4\t\"t\"", white_space), ElementsAre("Size (B)", "", "4", "t"));
}

TEST(Cells, LoseTheMarksThatKeepNumbersAsText) {
  EXPECT_THAT(split_cells(R"(="1;5";'12)", ';'), ElementsAre("1;5", "12"));
}

}  // namespace
}  // namespace collsim::test
