#include <rapidcheck.h>
#include <sstream>

#include "collectives/openmpi_rules.hpp"
#include "collectives/registry.hpp"
#include "output/mpi_settings/export.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

std::string chosen_with(const std::string& rules, const std::string& collective, int ranks, std::int64_t bytes) {
  const Scratch folder;
  return to_string(make_job({.collective = collective,
                             .ranks = ranks,
                             .bytes = Bytes(bytes),
                             .library = folder.write("rules.conf", rules)})
                       .loop()
                       .choice);
}

// On the real Open MPI 4.1.4, this file gives 8 ranks Bruck up to blocks of 1023 bytes, and the ring from 1024.
const std::string allgather_rules = "1\n0 # allgather\n1\n2\n2\n0 2 0 0\n8192 4 0 0\n";

TEST(OpenMpiRules, AnAllgatherIsMeasuredByAllItsBlocks) {
  EXPECT_EQ(chosen_with(allgather_rules, "allgather", 8, 1023), "bruck");
  EXPECT_EQ(chosen_with(allgather_rules, "allgather", 8, 1024), "ring");
  EXPECT_EQ(chosen_with("1 1 1 2 2 0 2 0 0 8192 3 0 0", "allgatherv", 8, 8191), "bruck");
}

TEST(OpenMpiRules, AreReadHoweverTheyWereSaved) {
  for (const std::string& text :
       {"\xEF\xBB\xBF# mine\r\n" + replaced(allgather_rules, "\n", "\r\n"),
        std::string("1 0 1 2 2\t0 2 0 0 020000 4 0 0"), std::string("\n\n  1#one\n0 1 2 2 0 2 0 0 0x2000 4 0 0\n\n")}) {
    EXPECT_EQ(chosen_with(text, "allgather", 8, 1023), "bruck") << text;
    EXPECT_EQ(chosen_with(text, "allgather", 8, 1024), "ring") << text;
  }
}

TEST(OpenMpiRules, TheFirstSizeCoversSmallerCommunicatorsAndZeroLeavesTheDefault) {
  const std::string rules = "1 7 2  16 1 0 2 3 4096  64 1 0 0 0 0";
  EXPECT_EQ(chosen_with(rules, "bcast", 4, 1 << 20), "chain:segment=4KiB:fanout=3");
  EXPECT_EQ(chosen_with(rules, "bcast", 63, 8), "chain:segment=4KiB:fanout=3");
  EXPECT_EQ(chosen_with(rules, "bcast", 64, 8), "knomial");
  EXPECT_EQ(chosen_with(rules, "allreduce", 64, 8), "recursive-doubling");
}

TEST(OpenMpiRules, WhatOpenMpiWouldDropOrMisreadIsRefused) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"1\n0\n1\n2\n1\n8 2 0 0\n", "rules.conf:6: the first message size must be 0"},
           {"1\n0\n1\n2\n2\n0 2 0 0\n", "ends before a message size"},
           {"1\n0\n1\n2\n1\n0 2 0 0\n8192 4 0 0\n", "rules.conf:7: Open MPI would not read this far"},
           {"1\n0\n1\n2\n2\n0 2 0 0\n8K 4 0 0\n", "rules.conf:7: a message size is '8K'"},
           {"1\n0\n1\n2\n2\n0 2 0 0 0\n8 4 0 0 0\n", "Line 6 has 5 numbers"},
           {"coll_tuned_bcast_algorithm = 3\n", "or Open MPI's dynamic rules"},
           {"1 0 2 8 0 4 0", "communicator sizes must ascend"},
           {"1 0 1 2 2 0 2 0 0 0 4 0 0", "message sizes must ascend"},
           {"1 0 1 2 1 0 9 0 0", "no allgather algorithm 9"},
           {"1 10 0", "no choice of algorithms for collective 10"},
           {"2 0 0 0 0", "allgather is given twice"},
           {"1 0 99999999 2", "can be at most"},
           {"rule-file-version-2\n1", "Open MPI 5's form"}}) {
    EXPECT_THAT(input_error([&source = text] { chosen_with(source, "allgather", 8, 8); }), HasSubstr(cause));
  }
}

TEST(OpenMpiRules, AreReadBackAsTheyWereWritten) {
  const Scratch folder;
  EXPECT_TRUE(rc::check([&] {
    const int first = *rc::gen::inRange(2, 40);
    const int below = first + *rc::gen::inRange(1, 40);
    const Bytes from(*rc::gen::inRange(0, 5000));
    const Bytes end = from + Bytes(*rc::gen::inRange(1, 5000));
    const Choice choice = parse_choice(Collective::Bcast, "chain:segment=24:fanout=5");
    std::ostringstream text;
    write_openmpi_rules(text, {{Collective::Bcast, {{first, below, {{from, end, choice}}}}}}, {"1 2 3"});
    const Library library = Library::load(folder.write("rules", text.str()), {});
    for (const int ranks : {first - 1, first, below - 1, below}) {
      for (const Bytes size : {no_bytes, from, end - Bytes(1), end}) {
        const bool is_inside = ranks >= first && ranks < below && size >= from && size < end;
        RC_ASSERT((library.choose({.collective = Collective::Bcast, .ranks = ranks, .bytes = size}) == choice) ==
                  is_inside);
      }
    }
  }));
}

}  // namespace
}  // namespace collsim::test
