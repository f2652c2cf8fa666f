
#include "support/support.hpp"

namespace collsim::test {
namespace {

const std::string clean_imb = R"(#---------------------------------------------------
#    Intel(R) MPI Benchmarks 2019 Update 3, MPI-1 part
#---------------------------------------------------
# Calling sequence was:

# ./IMB-MPI1 -mem 1.4 Alltoall

# Minimum message length in bytes:   0
# Maximum message length in bytes:   8192
#---------------------------------------------------
# Benchmarking Alltoall
# #processes = 4
# ( 2 additional processes waiting in MPI_Barrier)
#---------------------------------------------------
       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
            0         1000         0.05         0.07         0.06
         1024         1000      1234.50      2345.60      1500.25
         2048 out-of-mem.; needed X=   1.501 GB; use flag "-mem X"
         4096 int-overflow.; too many
         8192 time-out.; too long

# All processes entering MPI_Finalize
)";

void expect_clean_imb(const std::string& text) {
  const Measurements read = read_text(text);
  EXPECT_THAT(read.warnings, IsEmpty());
  ASSERT_EQ(read.tables.size(), 1);
  const MeasuredTable& table = read.tables[0];
  EXPECT_EQ(table.title(), "Alltoall at 4 ranks");
  EXPECT_EQ(table.waiting, 2);
  EXPECT_EQ(table.run->imb_version, 2019.3);
  EXPECT_EQ(table.run->argument("-mem"), "1.4");
  ASSERT_EQ(table.rows.size(), 5);
  EXPECT_EQ(table.rows[1].bytes, KiB);
  EXPECT_EQ(table.rows[1].repetitions, 1000);
  EXPECT_DOUBLE_EQ(in_us(table.rows[1].min), 1234.5);
  EXPECT_DOUBLE_EQ(in_us(table.rows[1].max), 2345.6);
  EXPECT_DOUBLE_EQ(in_us(table.rows[1].mean), 1500.25);
  EXPECT_EQ(table.rows[2].status, Status::OutOfMemory);
  EXPECT_NEAR(table.rows[2].needed.value_or(no_bytes).real() / GiB.real(), 1.501, 1e-6);
  EXPECT_EQ(table.rows[3].status, Status::IntOverflow);
  EXPECT_EQ(table.rows[4].status, Status::TimeOut);
}

TEST(ImbReader, ReadsRowsAndAllThreeFailures) { expect_clean_imb(clean_imb); }

TEST(ImbReader, SeesThroughPrefixes) {
  for (const std::string prefix :
       {"[0] ", "[1,0]<stdout>:", "> ", "> > ", "  0: ", "Thu Jan  3 06:01:47 2019[1,0]<stdout>:", "\x1b[32m"}) {
    SCOPED_TRACE(prefix);
    expect_clean_imb(replaced("\n" + clean_imb, "\n", "\n" + prefix));
  }
}

TEST(ImbReader, SeesThroughPasting) {
  expect_clean_imb("Hi all, we ran 2 jobs.\nThe size and time look odd:\n```text\n" + clean_imb +
                   "```\nAny ideas? 3 of 4 runs did this.\n");
  expect_clean_imb(replaced(clean_imb, "\n", "\r\n"));
  expect_clean_imb(replaced(replaced(clean_imb, "      ", "\t"), "  ", " "));
  expect_clean_imb(replaced(replaced(clean_imb, "#", "\\#"), "t_", "t\\_"));
  expect_clean_imb(replaced(clean_imb, "1234.50      2345.60      1500.25", "1234,50 2345,60 1500,25"));
  expect_clean_imb(replaced(clean_imb, "1024         1000      1234.50      2345.60", "1,024 1,000 1,234.50 2.345,60"));
  expect_clean_imb(replaced(clean_imb, "1234.50      2345.60      1500.25", "1234.502345.601500.25"));
}

TEST(ImbReader, WarnsOfEveryLineInsideATableThatIsNotARow) {
  const auto warnings = [](const std::string& line) {
    return read_text(replaced(clean_imb, "         1024", line + "\n1024")).warnings;
  };
  EXPECT_THAT(warnings("[node3:812] a debugger says something"),
              ElementsAre(HasSubstr("paste.txt:17: a line inside a table")));
  EXPECT_THAT(warnings("512 1000 1.00 2.00"),
              ElementsAre(HasSubstr("paste.txt:17: a row could not be read, because it has 4 values")));
  EXPECT_THAT(warnings("512 1000 1.00 nan 1.50"), ElementsAre(HasSubstr("'nan' is not a number")));
  EXPECT_THAT(warnings("512 1000 1.00 2.00 1.50 9.00"), ElementsAre(HasSubstr("it has 6 values")));
  EXPECT_THAT(warnings("512 1000 3.00 2.00 2.50"), ElementsAre(HasSubstr("minimum is above")));
  EXPECT_THAT(warnings("oops512 1000 1.00 2.00 1.50"), ElementsAre(HasSubstr("paste.txt:17")));
}

TEST(ImbReader, DoesNotTrustARowThatWasCutOff) {
  const Measurements read = read_text(clean_imb.substr(0, clean_imb.find("1500.25") + 3));
  EXPECT_EQ(read.tables[0].rows.size(), 1);
  EXPECT_FALSE(read.tables[0].run->finished);
  EXPECT_THAT(read.warnings, ElementsAre(HasSubstr("ends in the middle")));
}

TEST(ImbReader, KeepsSeveralRunsApart) {
  const Measurements read = read_text(clean_imb + "slurmstepd: next step\n" +
                                      replaced(clean_imb, "Benchmarks 2019 Update 3", "Benchmark Suite V3.2.4"));
  ASSERT_EQ(read.tables.size(), 2);
  EXPECT_EQ(read.tables[1].run->imb_version, 3.2);
}

TEST(ImbReader, ReadsBarrierGroupsMapsAndDefects) {
  const Measurements read = read_text(R"(# Benchmarking Multi-Barrier
# ( 2 groups of 3 processes each running simultaneous )
# Group  0:     0    1    2
#
# Group  1:     3    4    5
 Group #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
     0         1000         1.00         2.00         1.50
     1         1000         3.00         4.00         3.50
# Benchmarking PingPong
# #processes = 2; rank order (rowwise):
#    0
#    3
#bytes #repetitions t[usec] Mbytes/sec defects
8 1000 1.50 5.33 2.00
)");
  EXPECT_THAT(read.warnings, IsEmpty());
  ASSERT_EQ(read.tables.size(), 2);
  EXPECT_EQ(read.tables[0].title(), "Barrier at 3 ranks");
  EXPECT_EQ(read.tables[0].groups, 2);
  EXPECT_EQ(read.tables[0].rows[1].group, 1);
  EXPECT_DOUBLE_EQ(in_us(read.tables[0].rows[1].max), 4);
  EXPECT_THAT(read.tables[1].rank_order, ElementsAre(0, 3));
  EXPECT_TRUE(read.tables[1].rows[0].has_defects);
}

TEST(ImbReader, KnowsBothMeaningsOfMbyte) {
  // 4 MiB in 1000 us is 4.194 GB/s, which old versions print as 4000.
  for (const std::string figure : {"4000.00", "4194.30"}) {
    const Measurements read = read_text(
        "# Benchmarking PingPong\n#bytes #repetitions t[usec] Mbytes/sec\n4194304 10 1000.00 " + figure + "\n");
    EXPECT_NEAR(read.tables[0].rows[0].bandwidth.value_or(Rate(0)).value(), 4.1943e9, 1e5);
  }
}

}  // namespace
}  // namespace collsim::test
