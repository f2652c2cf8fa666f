#include "support/support.hpp"

namespace collsim::test {
namespace {

const std::string two_osu_rows = "# OSU MPI Latency Test v5.9\n# Size Latency (us)\n1 1.50\n2 1.50\n";

TEST(Complaints, NameTheirKindHostAndAdapter) {
  struct Expected {
    std::string lines;
    std::string kind;
    std::string host;
    std::string adapter;
  };
  for (const auto& [lines, kind, host, adapter] : std::vector<Expected>{
           {"=   BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES\n=   PID 77 RUNNING AT n12\n", "run-died", "n12",
            ""},
           {"[n3:0412] *** Process received signal ***\nsrun: error: n4: task 1: Killed\n", "run-died", "n3", ""},
           {"srun: error: n4: task 1: Killed\nThe InfiniBand retry count between two MPI processes has been\n"
            "  Local host:   n5\n  Local device: mlx4_0\n",
            "link-error", "n5", "mlx4_0"},
           {"slurmstepd: error: *** JOB 7 ON n9 CANCELLED AT 2025-01-01T00:00:00 DUE TO NODE FAILURE ***\n", "run-died",
            "n9", ""},
           {"slurmstepd: error: *** STEP 7.0 ON n2 CANCELLED AT 2025-01-01T00:00:00 DUE TO TIME LIMIT ***\n"
            "=   BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES\n",
            "table-stops", "n2", ""},
           {"slurmstepd: error: Detected 1 oom_kill event in StepId=7.0\n", "run-died", "", ""},
           {"Abort(1090191) on node 0 (rank 0 in comm 0): Fatal error in PMPI_Init: OFI addrinfo() failed\n",
            "no-adapter", "", ""},
           {"g1:11:12 [0] net.cc:9 NCCL WARN socketProgress: Connection closed by remote peer g2<55>\n"
            "g2:11:12 [3] ibvwrap.cc:9 NCCL WARN NET/IB : mlx5_3:1 async fatal event on CQ\n",
            "link-error", "g2", "mlx5_3"}}) {
    for (const Measurements& read : {read_text(two_osu_rows + lines), read_text(lines)}) {
      const Complaint complaint =
          (read.tables.empty() ? read.failed_runs : read.tables).at(0).complaint.value_or(Complaint());
      EXPECT_EQ(std::tuple(std::string(complaint.known->kind), complaint.host, complaint.adapter, complaint.ended_run),
                std::tuple(kind, host, adapter, true))
          << lines;
    }
  }
}

TEST(Complaints, BelongToTheirOwnRunAndProseIsNone) {
  const std::string command = "mpirun -n 2 osu_latency\n";
  const Measurements read = read_text(
      "Yesterday I had a segmentation fault. max locked memory (kbytes, -l) unlimited. srun: error: WARNING: "
      "switches\n" +
      command + two_osu_rows + command + "[n3:0412] *** Process received signal ***\n" + command + two_osu_rows);
  ASSERT_EQ(read.tables.size(), 2);
  EXPECT_FALSE(read.tables[0].complaint || read.tables[1].complaint);
  ASSERT_EQ(read.failed_runs.size(), 1);
  EXPECT_EQ(read.failed_runs[0].line, 8);
}

TEST(Perftest, JsonShowsItsUnitByItsMessageRate) {
  // 0.37 million messages of 64 KiB a second are 193.99 Gb/s, or 23125 MiB/s.
  for (const std::string average : {"193.99", "23125.00"}) {
    const MeasuredTable table = read_text(
                                    "{\n\"test_info\": {\n\"test\": \"RDMA_Write_BW_Test\",\n\"Device\": "
                                    "\"mlx5_2\"\n},\n\"results\": {\n\"MsgSize\": 65536,\n"
                                    "\"n_iterations\": 5000,\n\"BW_peak\": 0.0,\n\"BW_average\": " +
                                    average + ",\n\"MsgRate\": 0.37\n}\n}\n")
                                    .tables.at(0);
    EXPECT_EQ(table.benchmark, "ib_write_bw");
    EXPECT_THAT(table.clues.adapters, ElementsAre("mlx5_2"));
    EXPECT_NEAR(table.rows.at(0).bandwidth.value_or(Rate(0)).value(), 24.248e9, 2e6);
  }
}

TEST(Perftest, BothDirectionsShareTheirSum) {
  const MeasuredTable table =
      read_text(
          "  RDMA_Write Bidirectional BW Test\n #bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]\n"
          " 1000000 5000 0.00 160.00 0.02\n")
          .tables.at(0);
  EXPECT_NEAR(in_us(table.rows.at(0).time()), 100, 1e-9);
}

TEST(UcxPerftest, AClientsSizeFollowsFromItsRate) {
  // 7.63 MiB/s over a million messages a second.
  const MeasuredTable table =
      read_text(
          "iterations,50.0_percentile_lat,avg_lat,overall_lat,avg_bw,overall_bw,avg_mr,overall_mr\n"
          "100000,0.990,1.010,1.000,7.60,7.63,990099,1000000\n")
          .tables.at(0);
  EXPECT_EQ(table.rows.at(0).bytes, Bytes(8));
  EXPECT_NEAR(in_us(table.rows.at(0).time()), 1, 1e-9);
}

}  // namespace
}  // namespace collsim::test
