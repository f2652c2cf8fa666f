
#include "core/files.hpp"
#include "core/yaml.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

std::string platform_error(const std::string& change) {
  return input_error([&] { std::ignore = make_platform("fdr-fat-tree", {change}); });
}

TEST(Platform, FdrHasItsDataRate) {
  // 4 lanes x 14.0625 Gb/s x 64/66, in bytes.
  EXPECT_NEAR(make_platform("fdr-fat-tree").fabric.link_rate.value(), 6.818e9, 1e6);
  EXPECT_DOUBLE_EQ(make_platform("fdr-fat-tree", {"fabric.link=edr"}).fabric.link_rate.value(), 12.5e9);
}

TEST(Platform, EveryShippedOneLoads) {
  ASSERT_THAT(shipped_platforms.names(), Contains("ideal"));
  for (const std::string& name : shipped_platforms.names()) EXPECT_EQ(make_platform(name).name, name);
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

TEST(Transport, CostsArePiecewiseInSize) {
  const Transport transport = read_transport(parse_yaml("t", R"(
latency: 1us
send_overhead: 100ns
receive_overhead: 200ns
handshake: 3us
eager_copy_in: 1GB/s
by_size: [{from: 1000, latency: 2us}]
)"));
  const MessageCost eager = transport.cost(Bytes(999), Bytes(2000));
  EXPECT_NEAR(in_us(eager.send_overhead), 0.1 + 0.999, 1e-9);
  EXPECT_NEAR(in_us(eager.latency), 1, 1e-9);
  const MessageCost rendezvous = transport.cost(Bytes(2000), Bytes(2000));
  EXPECT_FALSE(rendezvous.eager);
  EXPECT_NEAR(in_us(rendezvous.send_overhead), 0.1, 1e-9);
  EXPECT_NEAR(in_us(rendezvous.latency), 2 + 3 + 0.2, 1e-9);
}

}  // namespace
}  // namespace collsim::test
