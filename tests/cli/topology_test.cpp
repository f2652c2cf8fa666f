#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

/// Nodes a and b on one switch and c on another, which two cables join, one of them degraded.
constexpr std::string_view discovered =
    R"(Switch	8 "S-0000000000000010"		# "left" base port 0 lid 10 lmc 0
[1]	"H-0000000000000001"[1](a1) 		# "a HCA-1" lid 1 4xFDR
[2]	"H-0000000000000002"[1](a2) 		# "b HCA-1" lid 2 4xFDR
[7]	"S-0000000000000020"[7]		# "<i>&right\" lid 11 4xFDR
[8]	"S-0000000000000020"[8]		# "<i>&right\" lid 11 1xSDR

Switch	8 "S-0000000000000020"		# "<i>&right\" base port 0 lid 11 lmc 0
[1]	"H-0000000000000003"[1](a3) 		# "c HCA-1" lid 3 4xFDR
[7]	"S-0000000000000010"[7]		# "left" lid 10 4xFDR
[8]	"S-0000000000000010"[8]		# "left" lid 10 1xSDR

Ca	1 "H-0000000000000001"		# "a HCA-1"
[1](a1) 	"S-0000000000000010"[1]		# lid 1 lmc 0 "left" lid 10 4xFDR

Ca	1 "H-0000000000000002"		# "b HCA-1"
[1](a2) 	"S-0000000000000010"[2]		# lid 2 lmc 0 "left" lid 10 4xFDR

Ca	1 "H-0000000000000003"		# "c HCA-1"
[1](a3) 	"S-0000000000000020"[1]		# lid 3 lmc 0 "<i>&right\" lid 11 4xFDR
)";

/// Messages to b take the degraded cable.
constexpr std::string_view forwarded = R"(Unicast lids [0-11] of switch Lid 10 guid 0x0000000000000010 ('left'):
0x0001 001
0x0002 002
0x0003 007
Unicast lids [0-11] of switch Lid 11 guid 0x0000000000000020 ('right'):
0x0001 007
0x0002 008
0x0003 001
)";

TEST(Import, KeepsNamesRatesAndTables) {
  const Scratch scratch;
  const std::string platform = scratch.path("site.yaml");
  const nlohmann::json built = collsim_json(fmt::format("topology --import {} --tables {} -o {}",
                                                        scratch.write("ib.txt", std::string(discovered)),
                                                        scratch.write("lfts", std::string(forwarded)), platform));
  EXPECT_EQ(built["nodes"], 3);
  EXPECT_EQ(built["switches"], 2);
  EXPECT_EQ(built["cables"], 5);
  const auto time_to = [&](const std::string& host) {
    return collsim_json("run --collective bcast --ppn 1 --sizes 25MB --platform " + platform + " --hosts c," +
                        host)["rows"][0]["t_max_us"]
        .get<double>();
  };
  // One SDR lane carries 250 MB/s, and an FDR adapter 91% of 6818.
  EXPECT_NEAR(time_to("b"), 100'000, 15);
  EXPECT_NEAR(time_to("a"), 25e6 / (0.91 * 6818.18), 15);
  EXPECT_THAT(collsim("run --collective barrier --platform " + platform + " --hosts a,d").errors, HasSubstr("'d'"));
}

TEST(Import, ReadsSlurmsTopologyAndSaysWhatItAssumed) {
  const Scratch scratch;
  const std::string file = scratch.write(
      "topology.conf",
      "SwitchName=s0 Nodes=n[1-4]\nSwitchName=s1 Nodes=\"n[5-8]\" # last\nSwitchName=top Switches=s[0-1]\n");
  EXPECT_EQ(collsim_json("topology --import " + file)["cables"], 8 + 8);
  EXPECT_EQ(collsim_json("topology --set fabric.oversubscription=2 --import " + file)["cables"], 8 + 4);
  EXPECT_THAT(collsim("topology --import " + file).errors, HasSubstr("Assumed"));
  EXPECT_EQ(collsim("topology --import FORUM").status, 2);
}

TEST(Import, KeepsWhatThePlatformSaysOfItsSwitches) {
  const Scratch scratch;
  const std::string import =
      "topology --platform edr-fat-tree --import " + scratch.write("ib.txt", std::string(discovered));
  ASSERT_EQ(collsim(import + " --set fabric.congestion_spreading=yes -o " + scratch.path("site.yaml")).status, 0);
  // The second is in platforms/edr-fat-tree.yaml.
  EXPECT_THAT(file_text(scratch.path("site.yaml")),
              AllOf(HasSubstr("congestion_spreading: yes"), HasSubstr("sharp_below: 257")));
  for (const char* key : {"nodes=99", "adapters=2", "topology=torus", "oversubscription=2"})
    EXPECT_THAT(collsim(import + " --set fabric." + key).errors, HasSubstr("the imported file decides")) << key;
}

TEST(Drawing, NamesStayText) {
  const Scratch scratch;
  ASSERT_EQ(collsim("topology --import " + scratch.write("ib.txt", std::string(discovered)) + " --draw " +
                    scratch.path("f.svg"))
                .status,
            0);
  EXPECT_THAT(file_text(scratch.path("f.svg")), AllOf(HasSubstr("&lt;i&gt;&amp;right"), Not(HasSubstr("<i>"))));
}

TEST(TopologyExport, PlainSmpirunGivesOurPingPong) {
  const Scratch scratch;
  const std::string source = scratch.write("ping.cpp", R"(#include <mpi.h>
#include <cstdio>
#include <vector>
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int size : {0, 1 << 20}) {
    std::vector<char> data(size + 1);
    const double start = MPI_Wtime();
    for (int sender : {0, 1}) {
      if (rank == sender) MPI_Send(data.data(), size, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD);
      else MPI_Recv(data.data(), size, MPI_BYTE, sender, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    if (rank == 0) std::printf("%.6f ", (MPI_Wtime() - start) / 2e-6);
  }
  MPI_Finalize();
})");
  ASSERT_EQ(run_process({"smpicxx", source, "-o", scratch.path("ping")}).status, 0);
  for (const std::string job : {" --ppn 1 --hosts node0,node40", " --ppn 2 --ranks 2"}) {
    ASSERT_EQ(collsim("topology --export " + scratch.path("c.xml") + job).status, 0);
    const ProcessResult theirs =
        run_process({"smpirun", "-np", "2", "-platform", scratch.path("c.xml"), "-hostfile", scratch.path("c.hosts"),
                     "--cfg=smpi/simulate-computation:no", "--cfg=smpi/wtime:0", scratch.path("ping")});
    const std::vector<std::string_view> times = split_words(theirs.output);
    ASSERT_EQ(times.size(), 2) << theirs.errors;
    const nlohmann::json ours = collsim_json(
        "run --collective pingpong --sizes 0,1MiB --set messages.inter_node.handshake=0 --set "
        "messages.intra_node.handshake=0" +
        job);
    for (const int row : {0, 1})
      EXPECT_NEAR(to_real(times[row]).value_or(0), ours["rows"][row]["t_max_us"].get<double>(), 1e-4) << job;
  }
}

}  // namespace
}  // namespace collsim::test
