
#include "core/files.hpp"
#include "core/yaml.hpp"
#include "platform/keys/keys.hpp"
#include "platform/platform_file.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

std::string platform_error(const std::string& change) {
  return input_error([&] { std::ignore = make_platform("fdr-fat-tree", {change}); });
}

TEST(Platform, FdrHasItsDataRate) {
  // 4 lanes x 14.0625 Gb/s x 64/66, in bytes.
  EXPECT_NEAR(make_platform("fdr-fat-tree").fabric.link.rate().value(), 6.818e9, 1e6);
  EXPECT_DOUBLE_EQ(make_platform("fdr-fat-tree", {"fabric.link=edr"}).fabric.link.rate().value(), 12.5e9);
}

TEST(Platform, EveryShippedOneLoads) {
  ASSERT_THAT(Installation().platforms().names(), Contains("ideal"));
  for (const std::string& name : Installation().platforms().names()) EXPECT_EQ(make_platform(name).name, name);
}

TEST(Platform, OversubscriptionIsARatioOrPorts) {
  const auto ports = [](const std::string& value) {
    const PortSplit split = make_platform("fdr-fat-tree", {"fabric.oversubscription=" + value}).fabric.split_at(0);
    return std::pair(split.down, split.up);
  };
  EXPECT_EQ(ports("2"), std::pair(24, 12));
  EXPECT_EQ(ports("3:1"), std::pair(27, 9));
  EXPECT_EQ(ports("26:10"), std::pair(26, 10));
}

TEST(Platform, MistakesSayWhatToChange) {
  EXPECT_THAT(platform_error("fabric.radx=36"),
              AllOf(HasSubstr("--set fabric.radx"), HasSubstr("Did you mean 'radix'?")));
  EXPECT_THAT(platform_error("nodes.cores=4"), HasSubstr("Did you mean 'node'?"));
  EXPECT_THAT(platform_error("node.memory=64"), HasSubstr("64GiB"));
  EXPECT_THAT(platform_error("fabric.oversubscription=30:10"), HasSubstr("fabric.radix is 36"));
  EXPECT_THAT(platform_error("fabric.radix.x=1"), HasSubstr("no keys below it"));
  EXPECT_THAT(platform_error("fabric=1"), HasSubstr("key: value"));
}

TEST(Platform, WhatIsWrittenReadsBackExactly) {
  const std::string release = COLLSIM_SOURCE "/tests/release/0.1.0/";
  for (const std::string& name :
       {release + "most-keys.yaml", release + "imported.yaml", release + "calibrated.yaml", std::string("ideal")}) {
    Platform platform = make_platform(name);
    // Thirds have no short form in any unit.
    platform.fabric.switch_latency = microsecond / 3.0;
    platform.node.copy_bandwidth = Rate(1e10 / 3);
    platform.node.adapter_efficiency = 1.0 / 3;
    const std::string text = to_yaml(to_setting(platform));
    const Platform again = read_platform({.content = parse_yaml("written", text)}, {}, {});
    EXPECT_EQ(to_yaml(to_setting(again)), text) << name;
    for (const PlatformKey& key : platform_keys())
      EXPECT_TRUE(!key.field.number || key.field.number(again) == key.field.number(platform)) << key.name;
  }
}

TEST(Platform, WritingLosesNoKeyOfAFile) {
  const Setting file = load_yaml(COLLSIM_SOURCE "/tests/release/0.1.0/most-keys.yaml");
  const Setting written = to_setting(make_platform(COLLSIM_SOURCE "/tests/release/0.1.0/most-keys.yaml"));
  for (const PlatformKey& key : platform_keys())
    EXPECT_EQ(written.find_dotted(key.name) != nullptr, file.find_dotted(key.name) != nullptr) << key.name;
  EXPECT_EQ(to_yaml(*written.find_dotted("messages.inter_node.by_size")),
            to_yaml(*file.find_dotted("messages.inter_node.by_size")));
}

TEST(Platform, AnOverrideOfALoadedPlatformReachesWhatFollowsFromIt) {
  const Platform changed =
      with_overrides(make_platform(COLLSIM_SOURCE "/tests/release/0.1.0/most-keys.yaml", {"fabric.oversubscription=2"}),
                     {parse_override("fabric.radix=36"), parse_override("messages.inter_node.handshake=7us")});
  EXPECT_EQ(changed.fabric.split_at(0).down, 24);
  EXPECT_DOUBLE_EQ(in_us(changed.inter_node.by_size.back().handshake), 7);
  EXPECT_THAT(input_error([&] { changed.origins.fail("node.cores", "why"); }),
              HasSubstr("most-keys.yaml:16: node.cores: why"));
}

TEST(Platform, TheReferencePageIsCurrent) {
  EXPECT_EQ(collsim("list platforms --format markdown").output, file_text(COLLSIM_SOURCE "/docs/platform-keys.md"));
}

TEST(NodeGraph, AMessageBetweenSocketsCrossesTheLinkIntoTheReceiversMemory) {
  const NodeGraph graph({.sockets = 2, .memory_bandwidth = Rate(100), .socket_bandwidth = Rate(20)}, nullptr);
  const auto rates_along = [&](int from, int to) {
    std::vector<double> rates;
    for (const int link : graph.route_between_sockets(from, to)) rates.push_back(graph.links()[link].rate.value());
    return rates;
  };
  EXPECT_THAT(rates_along(0, 0), ElementsAre(50));
  EXPECT_THAT(rates_along(1, 0), ElementsAre(50, 20));
  EXPECT_NE(graph.route_between_sockets(0, 1)[1], graph.route_between_sockets(1, 0)[1])
      << "each direction has its own capacity";
}

TEST(Locality, IsTheSmallestPartThatHoldsBothRanks) {
  // Two ranks per node and two nodes per leaf.
  const Job job =
      make_job({.collective = "barrier", .ranks = 8, .ppn = 2, .platform = "fdr-fat-tree", .set = {"fabric.radix=4"}});
  EXPECT_EQ(job.machine->locality(Rank{0}, Rank{1}), Locality::Socket);
  EXPECT_EQ(job.machine->locality(Rank{0}, Rank{3}), Locality::Leaf);
  EXPECT_EQ(job.machine->locality(Rank{3}, Rank{4}), Locality::Fabric);
  EXPECT_EQ(Placement(std::vector<Location>{{.parts = {0}}, {.parts = {1}}}).locality(Rank{0}, Rank{1}),
            Locality::Node);
}

TEST(Transport, CostsArePiecewiseInSize) {
  const Transport transport =
      make_platform("ideal", {"messages.inter_node={latency: 1us, send_overhead: 100ns, receive_overhead: 200ns, "
                              "handshake: 3us, eager_copy_in: 1GB/s, by_size: [{from: 1000, latency: 2us}]}"})
          .inter_node;
  const MessageCost eager = transport.cost(Bytes(999), {.eager_below = Bytes(2000)});
  EXPECT_NEAR(in_us(eager.send_overhead), 0.1 + 0.999, 1e-9);
  EXPECT_NEAR(in_us(eager.latency), 1, 1e-9);
  const MessageCost rendezvous = transport.cost(Bytes(2000), {.eager_below = Bytes(2000)});
  EXPECT_FALSE(rendezvous.eager);
  EXPECT_NEAR(in_us(rendezvous.send_overhead), 0.1, 1e-9);
  EXPECT_NEAR(in_us(rendezvous.latency), 2 + 3 + 0.2, 1e-9);
}

}  // namespace
}  // namespace collsim::test
