#include "platform/import/import.hpp"

#include "core/text.hpp"
#include "core/yaml.hpp"
#include "platform/platform_file.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

class FabricImport : public testing::Test {
 protected:
  static ImportedPlatform from_file(const std::string& file) {
    return import_fabric(make_platform("edr-fat-tree"), file, std::nullopt);
  }
  [[nodiscard]] ImportedPlatform from_text(const std::string& text) const {
    return from_file(scratch.write("f", text));
  }
  [[nodiscard]] std::string refusal(const std::string& text) const {
    return input_error([&] { static_cast<void>(from_text(text)); });
  }
  static std::string fabric_of(const ImportedPlatform& imported) {
    return to_yaml(to_setting(imported.platform).at("fabric"));
  }

  Scratch scratch;
  std::string two_leaves =
      "SwitchName=e1 Nodes=wren[01-04]\nSwitchName=e2 Nodes=wren[05-08]\nSwitchName=top Switches=e[1-2]\n";
};

TEST_F(FabricImport, NamesEachSlowCableByItsHostSwitchAndPort) {
  EXPECT_THAT(join(from_file(case_file("ib-degraded.txt")).notes, "\n"),
              AllOf(HasSubstr("at 1xHDR: wren07 to port 7 of switch MF0;core-a:MQM8700/U1"),
                    HasSubstr("at 4xSDR: wren08 to port 8 of switch MF0;core-a:MQM8700/U1"), Not(HasSubstr("wren06"))));
}

TEST_F(FabricImport, ReadsIblinkinfoWithOrWithoutItsAdapters) {
  const ImportedPlatform whole = from_file(case_file("iblinkinfo.txt"));
  EXPECT_EQ(whole.platform.fabric.node_count(), 6);
  EXPECT_EQ(whole.platform.fabric.link.name(), "4xEDR");
  EXPECT_THAT(whole.notes, Contains(HasSubstr("at 1xEDR: wren05 to port 5 of switch")));
  const std::string text = file_text(case_file("iblinkinfo.txt"));
  EXPECT_EQ(fabric_of(from_text(text.substr(text.find("Switch:")))), fabric_of(whole));
  EXPECT_THAT(refusal(text.substr(0, text.find("Switch:"))), HasSubstr("cut off"));
  EXPECT_THAT(refusal(replaced(text, "25.78125 Gbps", "undefined (8)")), HasSubstr("f:2: "));
}

TEST_F(FabricImport, AdaptersWithoutAHostNameAreNodesAndInactiveOnesAreLeftOut) {
  const std::string text = file_text(case_file("iblinkinfo.txt"));
  std::string nameless = text;
  for (int host = 1; host <= 6; ++host) nameless = replaced(nameless, fmt::format("wren0{}", host), "");
  EXPECT_EQ(from_text(nameless).platform.fabric.node_count(), 6);
  const ImportedPlatform inactive =
      from_text(replaced(text, "1X      25.78125 Gbps Active", "1X      25.78125 Gbps Initialize"));
  EXPECT_EQ(inactive.platform.fabric.node_count(), 5);
  EXPECT_THAT(inactive.notes, Contains(HasSubstr("'wren05 HCA-1', which has no active link")));
}

TEST_F(FabricImport, ReadsIblinkinfoALineALink) {
  const ImportedPlatform imported = from_text(R"x(
0x00000000000000a1 "       a mlx4_0"      1    1[  ] ==( 4X  10.0 Gbps (FDR10) Active/  LinkUp)==>  0x0000000000000010     10    1[  ] "left" ( )
0x00000000000000a2 "       b mlx4_0"      2    1[  ] ==( 4X  10.0 Gbps (FDR10) Active/  LinkUp)==>  0x0000000000000020     11    1[  ] "right" ( )
0x0000000000000010 "           left"     10    1[  ] ==( 4X  10.0 Gbps (FDR10) Active/  LinkUp)==>  0x00000000000000a1      1    1[  ] "a mlx4_0" ( )
0x0000000000000010 "           left"     10    2[ 7] ==( 4X          10.0 Gbps Active/  LinkUp)==>  0x0000000000000020     11    2[  ] "right" ( Could be 14.0625 Gbps)
0x0000000000000010 "           left"     10    3[  ] ==(                Down/ Polling)==>             [  ] "" ( )
0x0000000000000020 "          right"     11    1[  ] ==( 4X  10.0 Gbps (FDR10) Active/  LinkUp)==>  0x00000000000000a2      2    1[  ] "b mlx4_0" ( )
0x0000000000000020 "          right"     11    2[  ] ==( 4X          10.0 Gbps Active/  LinkUp)==>  0x0000000000000010     10    2[ 7] "left" ( )
)x");
  EXPECT_THAT(fabric_of(imported), AllOf(HasSubstr("link: 4xFDR10"), HasSubstr("switches: [left, right]"),
                                         HasSubstr("hosts: [a, b]"), HasSubstr("[left, right, 4xQDR]")));
}

TEST_F(FabricImport, EveryFormOfSlurmsTopologyGivesTheSameTree) {
  const std::string expected = fabric_of(from_text(two_leaves));
  EXPECT_EQ(fabric_of(from_file(case_file("topo.yaml"))), expected);
  EXPECT_EQ(replaced(fabric_of(from_file(case_file("topo-block.conf"))), "all-blocks", "a"),
            fabric_of(from_text(
                "SwitchName=b1 Nodes=wren[01-04]\nSwitchName=b2 Nodes=wren[05-08]\nSwitchName=a Switches=b1,b2")));
  scratch.write("leaves.conf", two_leaves.substr(0, two_leaves.find("SwitchName=top")));
  for (const std::string& text :
       {replaced(two_leaves, "=", " = "), replaced(two_leaves, " Nodes", " \\\n  Nodes"),
        replaced(two_leaves, "wren[01-04]", "wren[01-02], \\\n   wren[03-04]"),
        std::string("include leaves.conf\nswitchname=top switches=e[1-2]\n"),
        replaced(replaced(two_leaves, " Nodes", " Level=0 LinkSpeed=1 Nodes"), "top", "top Level=1 Nodes=wren[01-08]"),
        replaced(file_text(case_file("topo.yaml")), "topology: main\n  cluster_default: true",
                 "cluster_default: true\n  topology: main"),
        replaced(two_leaves, "top", "top Nodes=(null)"),
        "---\n- topology: other\n  flat: true\n" + file_text(case_file("topo.yaml"))})
    EXPECT_EQ(fabric_of(from_text(text)), expected) << text;
  EXPECT_EQ(from_file(case_file("slurm-continued.conf")).platform.fabric.node_count(), 12);
}

TEST_F(FabricImport, NoLineOfSlurmsIsDroppedInSilence) {
  EXPECT_THAT(refusal(two_leaves + "SwichName=e3 Nodes=wren09\n"), AllOf(HasSubstr("f:4: "), HasSubstr("'SwichName'")));
  EXPECT_THAT(refusal(two_leaves + "Include missing.conf\n"), AllOf(HasSubstr("f:4: "), HasSubstr("missing.conf")));
  EXPECT_THAT(refusal("Include f\n"), HasSubstr("include itself"));
  EXPECT_THAT(refusal("\n- topology: t\n  flat: true\n"), AllOf(HasSubstr("f:2: "), HasSubstr("neither a tree")));
}

}  // namespace
}  // namespace collsim::test
