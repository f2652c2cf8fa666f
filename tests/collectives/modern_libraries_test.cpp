// The expected traffic and choices were seen on the real Open MPI 5.0.11 and MPICH 4.3.2; see validation/han.py and
// validation/ch4.py.

#include <iterator>
#include <sstream>
#include "core/text.hpp"
#include "programs/traffic.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

using testing::UnorderedElementsAreArray;

/// "a>b:k/s" is k messages from a to b, with s bytes in all.
void expect_han_traffic(const std::string& collective, Bytes size, const std::string& expected) {
  const Job job = make_job({.collective = collective,
                            .ranks = 8,
                            .ppn = 2,
                            .bytes = size,
                            .platform = "fdr-fat-tree",
                            .library = "openmpi-5"});
  std::vector<std::string> sent;
  for (const PairTraffic& pair : traffic_of(job.loop().choice, job.loop().shape()))
    sent.push_back(fmt::format("{}>{}:{}/{}", index(pair.from), index(pair.to), pair.messages, pair.bytes.value()));
  std::istringstream words(expected);
  EXPECT_THAT(sent, UnorderedElementsAreArray(std::vector<std::string>(std::istream_iterator<std::string>(words), {})))
      << collective << ' ' << size.value();
}

std::string to_leaders(const std::string& each) { return fmt::format("1>0:{0} 3>2:{0} 5>4:{0} 7>6:{0} ", each); }
std::string from_leaders(const std::string& each) { return fmt::format("0>1:{0} 2>3:{0} 4>5:{0} 6>7:{0} ", each); }

TEST(Han, AllreduceIsAReduceAndABcastAmongTheLeadersAtAnySize) {
  expect_han_traffic("allreduce", Bytes(8),
                     to_leaders("1/8") + from_leaders("1/8") + "2>0:1/8 6>4:1/8 4>0:1/8 0>2:1/8 0>4:1/8 0>6:1/8");
  expect_han_traffic("allreduce", MiB,
                     to_leaders("16/1048576") + from_leaders("16/1048576") +
                         "0>2:32/1572864 0>4:32/1310720 0>6:16/1048576 2>0:32/1048576 2>6:16/262144 4>0:32/524288 "
                         "4>6:16/524288 6>2:32/524288 6>4:16/524288");
}

TEST(Han, BcastAndReduceUseLibnbcBetweenNodes) {
  expect_han_traffic("bcast", Bytes(8), from_leaders("1/8") + "0>2:1/8 0>4:1/8 2>6:1/8");
  expect_han_traffic("bcast", 256 * KiB, from_leaders("4/262144") + "0>2:4/262144 0>4:4/262144 0>6:4/262144");
  expect_han_traffic(
      "reduce", KiB,
      to_leaders("1/1024") + "0>2:1/512 0>4:1/256 2>0:2/1024 2>6:1/256 4>0:2/512 4>6:1/512 6>2:2/512 6>4:1/512");
}

TEST(Han, TheOthersGoInOnePiece) {
  expect_han_traffic("allgather", KiB,
                     to_leaders("1/1024") + from_leaders("1/8192") +
                         "0>2:1/2048 2>0:1/2048 4>6:1/2048 6>4:1/2048 0>4:1/4096 4>0:1/4096 2>6:1/4096 6>2:1/4096");
  expect_han_traffic("gather", KiB, to_leaders("1/1024") + "2>0:1/2048 4>0:1/2048 6>0:1/2048");
  expect_han_traffic("scatter", KiB, from_leaders("1/1024") + "0>2:1/2048 0>4:1/2048 0>6:1/2048");
  expect_han_traffic("barrier", no_bytes,
                     to_leaders("2/0") + from_leaders("2/0") + "0>2:1/0 0>4:1/0 0>6:1/0 2>0:1/0 4>0:1/0 6>0:1/0");
}

std::string choice_of(const std::string& library, const std::string& collective, int ranks, int ppn, std::int64_t size,
                      const std::vector<std::string>& set = {}) {
  return std::string(make_job({.collective = collective,
                               .ranks = ranks,
                               .ppn = ppn,
                               .bytes = Bytes(size),
                               .platform = "fdr-fat-tree",
                               .set = set,
                               .library = library})
                         .loop()
                         .choice.algorithm->name);
}

TEST(Han, LeavesToTunedWhatHasOneLevelOrUnequalNodes) {
  for (const auto& [ranks, ppn] : {std::pair(8, 8), {8, 1}, {7, 2}})
    EXPECT_EQ(choice_of("openmpi-5", "bcast", ranks, ppn, 1024), choice_of("openmpi-4.1", "bcast", ranks, ppn, 1024));
  EXPECT_EQ(choice_of("openmpi-5", "allreduce", 7, 2, 1024), "han");
}

TEST(Ch4, ChoosesItsCompositionsBySizeAndRanks) {
  EXPECT_EQ(choice_of("mpich-4", "bcast", 8, 4, 12287), "two-level");
  EXPECT_EQ(choice_of("mpich-4", "bcast", 8, 4, 12288), "two-level-root-first");
  EXPECT_EQ(choice_of("mpich-4", "bcast", 9, 3, 12289), "scatter-ring");
  EXPECT_EQ(choice_of("mpich-4", "bcast", 4, 2, 524289), "two-level");
  EXPECT_EQ(choice_of("mpich-4", "reduce", 8, 4, 2048), "two-level");
  EXPECT_EQ(choice_of("mpich-4", "reduce", 8, 4, 2052), "two-level-via-first");
  EXPECT_EQ(choice_of("mpich-4", "allreduce", 8, 4, 65536), "two-level");
  EXPECT_EQ(choice_of("mpich-4", "allreduce", 8, 8, 65536), "shared-memory");
  EXPECT_EQ(choice_of("mpich-4", "alltoall", 8, 4, 256), "scattered");
  EXPECT_EQ(choice_of("mpich-4", "alltoall", 9, 3, 256), "bruck");
}

TEST(Ch4, TheBarrierBetweenReductionsBroadcastsOneByteInEachNode) {
  const Job job = make_job({.collective = "allreduce",
                            .ranks = 4,
                            .ppn = 2,
                            .bytes = KiB,
                            .platform = "fdr-fat-tree",
                            .library = "mpich-4"});
  const Shape shape = job.loop().shape();
  EXPECT_EQ(shape.as(Collective::Barrier, no_bytes).as(Collective::Bcast, Bytes(1)).elements(), 1);
  EXPECT_EQ(collsim("run --library mpich-4 --collective allreduce --ranks 4 --ppn 2 --sizes 1:8 --method imb").status,
            0);
}

TEST(Sharp, NeedsBothThePlatformAndTheLibrary) {
  const std::string edr = "fabric.link=EDR";
  EXPECT_EQ(choice_of("openmpi-5-sharp", "allreduce", 16, 4, 8, {edr, "fabric.sharp=yes"}), "sharp");
  EXPECT_EQ(choice_of("openmpi-5-sharp", "allreduce", 16, 4, 8, {edr}), "han");
  EXPECT_EQ(choice_of("openmpi-5", "allreduce", 16, 4, 8, {edr, "fabric.sharp=yes"}), "han");
  EXPECT_EQ(choice_of("openmpi-5-sharp", "allreduce", 16, 4, 256, {edr, "fabric.sharp=yes", "fabric.sharp_below=256"}),
            "han");
  EXPECT_THAT(
      collsim("run --platform edr-fat-tree --collective barrier --ranks 64 --engine flow --set fabric.sharp=yes")
          .output,
      HasSubstr("openmpi-4.1 never uses it"));
}

TEST(LibraryFile, InheritsRulesAndTransport) {
  const Scratch folder;
  const Library library = Library::load(folder.write("site.yaml", R"(format_version: 1
based_on: openmpi-5
transport: {inter_node: {rails: 4}}
rules:
  bcast: [{if: bytes < 8, use: linear}, inherited]
)"),
                                        {});
  EXPECT_EQ(library.transport().inter_node.rails, 4);
  EXPECT_EQ(library.transport().inter_node.fragment, Bytes(8256));
  EXPECT_EQ(choice_of(folder.path("site.yaml"), "bcast", 8, 2, 4), "linear");
  EXPECT_EQ(choice_of(folder.path("site.yaml"), "bcast", 8, 2, 8), "han");
}

TEST(LibraryFile, NamesABadTransportOrAMisplacedInherited) {
  const Scratch folder;
  const auto error = [&](const std::string& text) {
    return input_error([&] {
      std::ignore = Library::load(folder.write("bad.yaml", "format_version: 1\nbased_on: mpich\n" + text), {});
    });
  };
  EXPECT_THAT(error("transport: {inter_node: {rails: 0}}"), AllOf(HasSubstr("bad.yaml:3"), HasSubstr("rails")));
  EXPECT_THAT(error("transport: {inter_node: {rail: 2}}"), HasSubstr("rails"));
  EXPECT_THAT(error("rules: {bcast: [inherited, linear]}"), HasSubstr("must end a list"));
}

}  // namespace
}  // namespace collsim::test
