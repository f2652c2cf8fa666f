
#include "measurements/columns/cells.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

TEST(OsuReader, TheDefaultColumnIsTheMean) {
  const MeasuredTable table = read_text(
                                  "# OSU MPI All-to-All Personalized Exchange Latency Test v5.6.2\n# Size       Avg "
                                  "Latency(us)\n1   5.47\n2   5.89\n")
                                  .tables.at(0);
  EXPECT_EQ(table.collective(), Collective::Alltoall);
  EXPECT_EQ(table.ranks, std::nullopt);
  EXPECT_DOUBLE_EQ(in_us(table.rows[1].mean), 5.89);
  EXPECT_EQ(table.rows[1].max, std::nullopt);
}

TEST(OsuReader, ReadsFullOutputAndBarrier) {
  const Measurements read = read_text(R"(# OSU MPI Broadcast Latency Test v7.1
# Datatype: MPI_CHAR.
# Size       Avg Latency(us)   Min Latency(us)   Max Latency(us)  Iterations
4                       2.00              1.00              3.00        1000
# OSU MPI Barrier Latency Test v7.1
# Avg Latency(us)
            41.14
)");
  ASSERT_EQ(read.tables.size(), 2);
  EXPECT_EQ(read.tables[0].benchmark, "Bcast");
  EXPECT_DOUBLE_EQ(in_us(read.tables[0].rows[0].min), 1);
  EXPECT_DOUBLE_EQ(in_us(read.tables[0].rows[0].max), 3);
  EXPECT_EQ(read.tables[0].rows[0].repetitions, 1000);
  EXPECT_DOUBLE_EQ(in_us(read.tables[1].rows.at(0).mean), 41.14);
}

TEST(OsuReader, ABandwidthGivesTheTimeOfOneMessage) {
  const std::string rows = "# Size      Bandwidth (MB/s)\n1000   500.00\n";
  EXPECT_DOUBLE_EQ(in_us(read_text("# OSU MPI Bandwidth Test v5.9\n" + rows).tables[0].rows[0].max), 2);
  EXPECT_DOUBLE_EQ(in_us(read_text("# OSU MPI Bi-Directional Bandwidth Test v5.9\n" + rows).tables[0].rows[0].max), 4);
}

TEST(NcclReader, TakesTheOutOfPlaceTimeAndInfersTheCollective) {
  const Measurements read = read_text(R"(# nThread 1 nGpus 1 minBytes 8 maxBytes 1048576 step: 2(factor)
#   Rank  0 Pid   1 on a device  0 [0x00] GPU
#   Rank  1 Pid   2 on b device  0 [0x00] GPU
#   Rank  2 Pid   2 on c device  0 [0x00] GPU
#       size         count      type   redop    root     time   algbw   busbw #wrong     time   algbw   busbw #wrong
#        (B)    (elements)                               (us)  (GB/s)  (GB/s)            (us)  (GB/s)  (GB/s)
     1048576        262144     float     sum      -1   2410.0    0.44    0.58    N/A   2709.7    0.39    0.52    N/A
# Out of bounds values : 0 OK
)");
  EXPECT_THAT(read.warnings, IsEmpty());
  EXPECT_EQ(read.tables.at(0).title(), "Allreduce at 3 ranks");
  EXPECT_DOUBLE_EQ(in_us(read.tables[0].rows.at(0).mean), 2410);
  EXPECT_EQ(read.tables[0].collective(), std::nullopt);
}

TEST(ColumnReader, ReadsTwoColumnsHoweverTheyAreSaved) {
  for (const std::string text : {"8 1.5\n2048 1250\n", "8,1.5\n2048,1250\n", "8;1,5\n2.048;1.250\n",
                                 "8\t1,5\n2048\t1250\n", "bytes,time_us\n8,\"1.5\"\n\"2,048\",\"1,250\"\n",
                                 "My results\n\nMessage size (B)\tTime (ms)\n8\t0.0015\n2048\t1.25\n",
                                 "# size time\n8 B 1.5 us\n2 KiB 1.25 ms\n", "time [s];size\n1,5E-06;8\n0,00125;2048\n",
                                 "| Size | Latency (us) |\n|---|---|\n| 8 | 1.5 |\n| 2048 | 1250 |\n"}) {
    SCOPED_TRACE(text);
    const std::vector<Sample> rows = read_text(text).tables.at(0).rows;
    ASSERT_EQ(rows.size(), 2);
    EXPECT_EQ(rows[1].bytes, 2 * KiB);
    EXPECT_NEAR(in_us(rows[0].max), 1.5, 1e-9);
    EXPECT_NEAR(in_us(rows[1].max), 1250, 1e-9);
  }
}

TEST(ColumnReader, SaysWhatItAssumesOrCannotTell) {
  EXPECT_THAT(read_text("8 1.5\n16 2.5\n").warnings, ElementsAre(HasSubstr("taken as microseconds")));
  EXPECT_THAT(read_text("bytes;time_us\n8;12\n16;1,250\n").warnings,
              ElementsAre(AllOf(HasSubstr("paste.txt:3"), HasSubstr("decimals or thousands"))));
  EXPECT_THAT(read_text("bytes,time_us\n8,12\n1.05E+06,99\n").warnings, ElementsAre(HasSubstr("with all its digits")));
}

TEST(ColumnReader, ASpreadsheetsTotalIsNotAMeasurement) {
  const Measurements read = read_text("collective,ranks,bytes,t_max_us\nbcast,4,8,1.5\nbcast,4,16,2.5\nTotal,8,24,4\n");
  EXPECT_EQ(read.tables.size(), 1);
  EXPECT_THAT(read.warnings, ElementsAre(HasSubstr("paste.txt:4")));
}

TEST(Cells, WholeNumbersMayBeDressedUp) {
  for (const std::string text : {"1048576", "1,048,576", "1.048.576", "1 048 576", "1048576.00", "1.048576E+06"})
    EXPECT_EQ(read_whole(text), 1048576) << text;
  for (const std::string text : {"1.5", "1.05E+06", "10,48", ""}) EXPECT_EQ(read_whole(text), std::nullopt) << text;
}

TEST(Reading, TextWithoutATableSaysWhatIsExpected) {
  for (const std::string text :
       {"", "Dear all,\nthe size and the time are 3 and 4.\n", "# Benchmarking Bcast\n# #processes = 4\n"}) {
    EXPECT_THAT(input_error([&] { std::ignore = read_text(text); }), HasSubstr("paste.txt: no benchmark table found"));
  }
}

}  // namespace
}  // namespace collsim::test
