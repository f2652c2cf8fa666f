#include "core/yaml.hpp"
#include "platform/based_on.hpp"
#include "platform/platform_file.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

const std::string released = COLLSIM_SOURCE "/tests/release/";

std::string values_of(Platform platform) {
  platform.name = platform.description = "";
  return to_yaml(to_setting(platform));
}

TEST(BasedOn, FourLinesAreTheTypicalPlatformOfTheirLinkWithThoseChanges) {
  const Scratch folder;
  for (const auto& [link, typical] : std::map<std::string, std::string>{
           {"QDR", "fdr"}, {"FDR", "fdr"}, {"EDR", "edr"}, {"HDR100", "hdr"}, {"400Gb/s", "ndr"}, {"XDR", "ndr"}}) {
    const Platform own =
        make_platform(folder.write("mine.yaml", "fabric:\n  link: " + link + "\nnode:\n  cores: 24\n"));
    EXPECT_EQ(own.name, "mine");
    EXPECT_EQ(values_of(own),
              values_of(make_platform(typical + "-fat-tree", {"fabric.link=" + link, "node.cores=24"})));
  }
  EXPECT_EQ(values_of(make_platform(folder.write("gpus.yaml", "fabric: {link: NDR}\nnode: {gpus: 4}"))),
            values_of(make_platform("dgx-h100", {"node.gpus=4"})));
}

TEST(BasedOn, CopiesAndReductionsAreNotFreeOnABarePlatform) {
  const std::string call = "run --collective allreduce --ranks 64 --sizes 1MiB --engine flow ";
  EXPECT_EQ(
      collsim_json(call + "--platform " + case_file("bare-platform.yaml"))["rows"],
      collsim_json(call + "--set messages.inter_node.latency=1us --set messages.intra_node.latency=300ns")["rows"]);
}

TEST(BasedOn, AChainOfFilesIsFoundBesideEachAndIsNeverOverwritten) {
  const Scratch folder;
  const std::string base = folder.write("base.yaml", "based_on: edr-fat-tree\nfabric: {nodes: 8, oversubscription: 2}");
  const std::string top = folder.write("top.yaml", "format_version: 2\nbased_on: base.yaml\nfabric: {nodes: 4}");
  EXPECT_EQ(values_of(make_platform(top)),
            values_of(make_platform("edr-fat-tree", {"fabric.nodes=4", "fabric.oversubscription=2"})));
  for (const std::string command : {"run --collective barrier", "topology"})
    EXPECT_EQ(collsim(fmt::format("{} --platform {} -o {}", command, top, base)).status, 2);
  EXPECT_THAT(file_text(base), HasSubstr("oversubscription"));
}

TEST(BasedOn, AnImportedFabricTakesNoneOfAGeneratedOnesKeys) {
  const Scratch folder;
  const Platform platform = make_platform(folder.write(
      "own.yaml", "fabric: {topology: imported, link: EDR, switches: [s], hosts: [a, b], cables: [[a, s], [b, s]]}"));
  EXPECT_EQ(platform.node.cores, 32);
  EXPECT_THAT(values_of(platform), Not(HasSubstr("radix")));
}

TEST(BasedOn, MistakesAreNamed) {
  const Scratch folder;
  for (const auto& [text, cause] : std::map<std::string, std::string>{
           {"based_on: p.yaml", "go round in a circle"},
           {"based_on: edr-fat-tre", "p.yaml:1: based_on: 'edr-fat-tre' is neither a file nor a shipped platform"},
           {"node: {cores: 4}", "name the link"},
           {"fabric: {link: EDR}\nnode: {core: 4}", "p.yaml:2: node.core: unknown key"},
           {"based_on: none\nfabric: {link: EDR}", "'node' is missing"},
           {"format_version: 1\nbased_on: ideal", "p.yaml:2: based_on: this needs format_version: 2"},
           {"format_version: 3", "needs a newer collsim"}})
    EXPECT_THAT(input_error([&, &given = text] { std::ignore = make_platform(folder.write("p.yaml", given)); }),
                HasSubstr(cause));
  EXPECT_THAT(input_error([] { std::ignore = make_platform("ideal", {"based_on=edr-fat-tree"}); }),
              HasSubstr("only a platform file"));
}

TEST(Upgrade, KeepsWhatIsLeftOutFreeAndSaysSoOnce) {
  const Scratch folder;
  const std::string file = folder.write("old.yaml", "format_version: 1\n" + file_text(case_file("bare-platform.yaml")));
  const Platform platform = make_platform(file);
  EXPECT_EQ(platform.node.copy_bandwidth, unlimited);
  EXPECT_FALSE(platform.ranges);
  EXPECT_THAT(to_yaml(to_setting(platform)), AllOf(HasSubstr("format_version: 2"), HasSubstr("based_on: none")));
  const std::string errors = collsim("run --collective bcast,barrier --ranks 2,4 --sizes 8 --platform " + file).errors;
  EXPECT_THAT(errors, AllOf(HasSubstr("old.yaml: with format_version 1"), HasSubstr("node.reduce_bandwidth"),
                            Not(HasSubstr("inter_node.latency"))));
  EXPECT_EQ(errors.find("left out"), errors.rfind("left out"));
}

TEST(Upgrade, RespellsACalibrationAndWritesOutWhatItImplied) {
  const Setting file = upgrade(parse_yaml("old.yaml", R"(format_version: 1
node: {cores: 16}
placement: {ppn: 8}
calibration:
  method: osu
  ranges: {unseen: {a_doubling: 1.2}}
  corrections: [{collective: bcast, nodes: 32, trend: {8: 1}}, {collective: pingpong, nodes: 2}])"));
  EXPECT_EQ(file.find_dotted("calibration.ranges.unseen.error_per_doubling")->text, "1.2");
  const auto implied = [&](int nth) {
    std::vector<std::string> values;
    for (const Setting& value : file.at("calibration").at("corrections").children[nth].at("measured").children)
      values.push_back(value.text);
    return values;
  };
  EXPECT_THAT(implied(0), ElementsAre("4", "8", "8", "osu"));
  EXPECT_THAT(implied(1), ElementsAre("2", "1", "1", "osu"));
}

TEST(GpuModels, ANewOneIsAFile) {
  const Scratch folder;
  folder.write("slow.yaml", replaced(replaced(file_text(COLLSIM_SOURCE "/gpus/H100.yaml"), "20.6GB/s", "2GB/s"),
                                     "name: H100", "name: Slow"));
  const std::string platform = folder.write("mine.yaml", "based_on: dgx-h100\ngpu: {model: slow.yaml}");
  // A ring of 8 moves 7/8 of the data over each GPU's 18 links.
  const nlohmann::json result =
      collsim_json("run --collective allgather --ranks 8 --sizes 4GiB --algorithm ring-simple --platform " + platform);
  EXPECT_NEAR(result["rows"][0]["busbw_gbs"].get<double>(), 18 * 2, 1);
  EXPECT_EQ(result["settings"]["platform_files"][0]["gpu"]["model"]["name"], "Slow");
  folder.write("slow.yaml", "name: Slow\nnvlink: 3");
  EXPECT_THAT(collsim("topology --platform " + platform).errors, HasSubstr("slow.yaml:2: nvlink: unknown key"));
}

}  // namespace
}  // namespace collsim::test
