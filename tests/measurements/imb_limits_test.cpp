
#include "measurements/imb_limits.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

// The figures are those that real runs of IMB 2019 printed with -mem 1.4, on EPCC's Cirrus.
TEST(ImbLimits, OutOfMemoryRowsMatchRealOutput) {
  const Bytes limit = parse_memory_limit("1.4");
  const ImbLimits alltoall{.collective = Collective::Alltoallv,
                           .ranks = 1152,
                           .bytes_are_vector = false,
                           .version = 2019,
                           .memory_limit = limit};
  EXPECT_EQ(alltoall.status(512 * KiB), Status::Ok);
  EXPECT_EQ(alltoall.status(2 * MiB), Status::OutOfMemory);
  EXPECT_NEAR(alltoall.needed_gib(MiB), 2.251, 5e-4);
  const ImbLimits allgather{.collective = Collective::Allgather,
                            .ranks = 1152,
                            .bytes_are_vector = false,
                            .version = 2019,
                            .memory_limit = limit};
  EXPECT_EQ(allgather.status(MiB), Status::Ok);
  EXPECT_NEAR(allgather.needed_gib(4 * MiB), 4.505, 5e-4);
}

TEST(ImbLimits, TheOverflowCheckDependsOnTheVersion) {
  const auto status = [](Collective collective, double version, Bytes size) {
    return ImbLimits{
        .collective = collective, .ranks = 512, .bytes_are_vector = false, .version = version, .memory_limit = 8 * GiB}
        .status(size);
  };
  EXPECT_EQ(status(Collective::Gatherv, 3.2, 4 * MiB), Status::IntOverflow);
  EXPECT_EQ(status(Collective::Gatherv, 3.2, 4 * MiB - Bytes(1)), Status::Ok);
  EXPECT_EQ(status(Collective::Gather, 3.2, 4 * MiB), Status::Ok);
  EXPECT_EQ(status(Collective::Gather, 2021, 4 * MiB), Status::IntOverflow);
}

TEST(ImbLimits, BuffersThatEqualTheLimitPass) {
  EXPECT_EQ((ImbLimits{Collective::Alltoall, 512}.status(MiB)), Status::Ok);
}

}  // namespace
}  // namespace collsim::test
