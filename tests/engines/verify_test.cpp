
#include "analysis/verify/verification.hpp"
#include "collectives/registry.hpp"
#include "engines/smpi/smpi_engine.hpp"
#include "programs/verify/trial.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

void expect_right(const std::vector<Check>& checks) {
  for (const Check& check : checks) {
    ASSERT_EQ(check.result.mistake, "") << traits(check.trial.operation.collective).name << ' '
                                        << to_string(check.trial.choice) << " on " << check.ranks << " ranks, root "
                                        << check.trial.operation.root << ", " << check.trial.operation.bytes.value()
                                        << " bytes of " << check.trial.type->name;
  }
}

std::vector<Collective> checkable_collectives() {
  std::vector<Collective> collectives;
  for (const CollectiveTraits& kind : all_collectives()) {
    if (!kind.pattern) collectives.push_back(kind.id);
  }
  return collectives;
}

class OnRealData : public testing::TestWithParam<Collective> {};

TEST_P(OnRealData, EveryAlgorithmMatchesASerialComputation) {
  const std::vector<Check> checks = verify(
      {.collectives = {GetParam()}, .ranks = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 31, 64, 100}},
      {});
  expect_right(checks);
  for (const Algorithm* algorithm : algorithms_for(GetParam())) {
    EXPECT_TRUE(std::ranges::any_of(
        checks, [&](const Check& check) { return check.ranks > 1 && check.decision.actual.algorithm == algorithm; }))
        << algorithm->name << " only ever fell back";
  }
}

TEST_P(OnRealData, AlsoAt1024Ranks) {
  const bool is_blocked = traits(GetParam()).blocked;
  const std::vector<ReduceOp> ops(traits(GetParam()).reduces ? 1 : 0, ReduceOp::Sum);
  // An alltoallv has no algorithm with fewer than a million messages; the pairwise one is the quickest under SMPI.
  const std::string algorithm = GetParam() == Collective::Alltoallv ? "pairwise" : "auto";
  expect_right(verify({.collectives = {GetParam()},
                       .algorithm = algorithm,
                       .ranks = {1024},
                       .ranks_per_node = 16,
                       .root = 777,
                       .count = is_blocked ? 3 : 5000,
                       .ops = ops,
                       .type = &find_datatype("int")},
                      {}));
}

INSTANTIATE_TEST_SUITE_P(EveryCollective, OnRealData, testing::ValuesIn(checkable_collectives()),
                         [](const testing::TestParamInfo<Collective>& each) {
                           return std::string(traits(each.param).name);
                         });

TEST(Verify, EveryOperationOnEveryTypeThatMpiAllows) {
  const std::vector<Check> checks = verify({.collectives = {Collective::Allreduce},
                                            .algorithm = "recursive-doubling",
                                            .ranks = {7},
                                            .count = 50,
                                            .ops = all_reduce_ops()},
                                           {});
  expect_right(checks);
  // 10 integer types take 10 operations, 3 floating ones 4, 3 complex ones 2, bool 3, byte 3 and 6 pairs 2; then
  // concat.
  EXPECT_EQ(checks.size(), 100 + 12 + 6 + 3 + 3 + 12 + 1);
}

TEST(Verify, TheOtherLibrariesComposeCorrectly) {
  for (const std::string library : {"mpich", "openmpi-1.6"})
    expect_right(verify({.algorithm = "auto", .library = library, .ranks = {7, 16}, .ranks_per_node = 4}, {}));
}

TEST(Verify, TwoLevelAlgorithmsTakeAnyPlacement) {
  Job job = make_job({"barrier"});
  const Layout scattered{.ranks = 7,
                         .ranks_per_node = 3,
                         .nodes = {NodeId{2}, NodeId{0}, NodeId{1}, NodeId{0}, NodeId{2}, NodeId{2}, NodeId{1}}};
  job.machine = std::make_shared<const Machine>(
      std::make_shared<const Platform>(make_platform("ideal", {"node.cores=3"})), scattered, LibraryTransport{});
  std::vector<Trial> trials;
  for (const Collective collective :
       {Collective::Barrier, Collective::Bcast, Collective::Reduce, Collective::Allreduce, Collective::Allgather}) {
    trials.push_back({{.collective = collective,
                       .bytes = Bytes(collective == Collective::Barrier ? 0 : 12),
                       .root = 3,
                       .element = Bytes(4)},
                      parse_choice(collective, "two-level"),
                      &find_datatype("int")});
  }
  for (const TrialResult& result : run_trials_on_smpi(site_of(job), trials)) EXPECT_EQ(result.mistake, "");
}

TEST(Verify, AnAlgorithmThatLosesRankOrderIsCaught) {
  const Job job = make_job({.collective = "allreduce", .algorithm = "ring", .ranks = 5});
  const Datatype& digits = find_datatype("digits");
  const Trial trial{
      .operation = {.collective = Collective::Allreduce, .bytes = digits.size * 5, .element = digits.size},
      .choice = job.loop().choice,
      .type = &digits,
      .op = ReduceOp::Concat};
  EXPECT_THAT(run_trials_on_smpi(site_of(job), {trial}).front().mistake, HasSubstr("of rank 0 is"));
}

RankValues outputs_of(const std::string& collective, const std::string& op, const std::string& values) {
  VerifyOptions request{
      .collectives = {parse_collective(collective)}, .algorithm = "auto", .values = parse_rank_values(values)};
  if (!op.empty()) request.ops = {parse_reduce_op(op)};
  const std::vector<Check> checks = verify(request, {});
  expect_right(checks);
  return checks.front().result.outputs;
}

TEST(Verify, GivenValuesGiveTheResultsWorkedByHand) {
  for (const auto& [op, result] : {std::pair("sum", "26"),
                                   {"prod", "756"},
                                   {"max", "14"},
                                   {"min", "3"},
                                   {"land", "1"},
                                   {"lor", "1"},
                                   {"lxor", "0"},
                                   {"band", "2"},
                                   {"bor", "15"},
                                   {"bxor", "8"},
                                   {"maxloc", "(14, 2)"},
                                   {"minloc", "(3, 0)"},
                                   {"concat", "36143"}}) {
    EXPECT_EQ(outputs_of("reduce", op, "3,6,14,3")[0][0], result) << op;
  }
  EXPECT_EQ(outputs_of("allreduce", "sum", "[1,2.5],[10,20]"), (RankValues{{"11", "22.5"}, {"11", "22.5"}}));
  EXPECT_EQ(outputs_of("exscan", "prod", "2,3,4"), (RankValues{{}, {"2"}, {"6"}}));
  EXPECT_EQ(outputs_of("alltoall", "", "1,2;3,4"), (RankValues{{"1", "3"}, {"2", "4"}}));
  EXPECT_EQ(outputs_of("scatterv", "", "1;2,3"), (RankValues{{"1"}, {"2", "3"}}));
  EXPECT_EQ(outputs_of("reduce_scatter", "sum", "1,2,3;4,5,6"), (RankValues{{"5", "7"}, {"9"}}));
}

TEST(Verify, PairingsThatMpiForbidsAreRefused) {
  EXPECT_THAT(input_error([] { outputs_of("reduce", "band", "1.5,2"); }),
              HasSubstr("does not allow band on the type double"));
  for (const auto& [op, type] : {std::pair("land", "float"),
                                 {"max", "double-complex"},
                                 {"sum", "byte"},
                                 {"sum", "bool"},
                                 {"maxloc", "int"},
                                 {"min", "2int"}}) {
    EXPECT_FALSE(allows(parse_reduce_op(op), find_datatype(type))) << op << ' ' << type;
  }
}

}  // namespace
}  // namespace collsim::test
