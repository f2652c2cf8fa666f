
#include "platform/placement/host_list.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

TEST(HostList, ExpandsAsScontrolDoes) {
  EXPECT_THAT(expand_host_list("n[08-10,12],login"), ElementsAre("n08", "n09", "n10", "n12", "login"));
  EXPECT_THAT(expand_host_list("r[1-2]n[1-2]"), ElementsAre("r1n1", "r1n2", "r2n1", "r2n2"));
}

TEST(HostList, RefusesWhatIsMalformedOrHuge) {
  for (const std::string list : {"n[1-", "n[5-2]", "n[a-b]", "n[1-99999999]", "a[1-9999]b[1-9999]"})
    EXPECT_THROW(static_cast<void>(expand_host_list(list)), InputError) << list;
}

TEST(HostList, ReadsTheHostFilesOfEachLauncher) {
  const Scratch scratch;
  const std::string lines =
      "# job\r\na slots=2 max_slots=8\r\n\r\nb:1\r\nc\r\nd:3 ifhn=d-ib0 binding=user:0,1\r\n"
      "me@e slots = 4 port=22\r\nf 5 all.q@f UNDEFINED\r\ng max-slots=6\r\nh cpu=7\r\nfe80::1 "
      "slots=2\r\ni:2:ib0\r\nj[1-2]*3\r\n";
  EXPECT_THAT(read_host_file(scratch.write("hosts", lines)),
              ElementsAre("a:2", "b:1", "c", "d:3", "e:4", "f:5", "g:6", "h:7", "fe80::1*2", "i:2", "j1:3", "j2:3"));
}

TEST(HostList, RefusesALineThatIsNotClear) {
  const Scratch scratch;
  for (const auto& [line, cause] : {std::pair("a b c", "one host on a line"),
                                    {"a 4 b 4", "one host on a line"},
                                    {"a slot=4", "'slots'"},
                                    {"rank 0=a slot=1", "rankfile"},
                                    {"a:x", "'x'"},
                                    {"n1/0", "neither a host"},
                                    {"slots=4", "neither a host"}}) {
    EXPECT_THAT(input_error([&, text = line] { static_cast<void>(read_host_file(scratch.write("hosts", text))); }),
                AllOf(HasSubstr("hosts:1: "), HasSubstr(cause)));
  }
}

/// The fabric's node of each rank.
std::vector<int> nodes_of_job(const std::string& hosts, int ranks, int ppn, std::vector<std::string> set = {},
                              const std::string& platform = "fdr-fat-tree") {
  set.push_back("placement.hosts=" + hosts);
  const Job job = make_job({.collective = "barrier", .ranks = ranks, .ppn = ppn, .platform = platform, .set = set});
  std::vector<int> nodes(ranks);
  for (int rank = 0; rank < ranks; ++rank) nodes[rank] = static_cast<int>(job.machine->placement().node_of(Rank{rank}));
  return nodes;
}

TEST(Hosts, ANumberIsAPositionOnlyIfItTellsAllHostsApart) {
  EXPECT_THAT(nodes_of_job("n7.site,n40.site,n003", 3, 1), ElementsAre(7, 40, 3));
  for (const std::string hosts :
       {"n1,n01,n001", "n1.a,n1.b,n1", "192.0.2.11,192.0.2.12,10.0.0.1", "r1n1,r2n1,r2n2", "n3-ib0,n2-ib0,n1-ib0",
        "c,a,b", "fe80::7,fe80::8,fe80::9", "nid12345678,nid12345679,nid1"})
    EXPECT_THAT(nodes_of_job(hosts, 3, 1), ElementsAre(0, 1, 2)) << hosts;
}

TEST(Hosts, SlotsPlaceRanksAsMpirunDoes) {
  EXPECT_THAT(nodes_of_job("a:3,b:1,c:2", 6, 3), ElementsAre(0, 0, 0, 1, 2, 2));
  EXPECT_THAT(nodes_of_job("a:3,b:1,c:2", 6, 3, {"placement.policy=cyclic"}), ElementsAre(0, 1, 2, 0, 2, 0));
  EXPECT_THAT(nodes_of_job("a:3,b:1,c:2", 3, 1), ElementsAre(0, 1, 2));
  EXPECT_THAT(nodes_of_job("a:1,b:1", 4, 2), ElementsAre(0, 0, 1, 1));
  EXPECT_EQ(make_platform("fdr-fat-tree", {"placement.hosts=a:1,b:1"}).usual_ranks_per_node(), 1);
}

TEST(Hosts, NoNodeGetsMoreRanksThanItHasCores) {
  const Site site = site_of(make_job({.collective = "barrier"}));
  const Layout crowded{.ranks = 2, .ranks_per_node = 1, .nodes = {NodeId{0}, NodeId{0}}};
  EXPECT_THAT(
      input_error([&] {
        static_cast<void>(make_site(std::make_shared<const Platform>(site.machine->platform()), crowded, site.library));
      }),
      HasSubstr("more ranks than its 1 core"));
}

TEST(Hosts, OnAnImportedFabricNoTwoNamesShareANode) {
  const Scratch scratch;
  const std::string site = scratch.write("site.yaml", R"(
fabric: {topology: imported, link: FDR, switches: [s], hosts: [n.a, n.b, m, 192.0.2.1, 192.0.2.2],
         cables: [[n.a, s], [n.b, s], [m, s], [192.0.2.1, s], [192.0.2.2, s]]}
node: {cores: 4}
messages: {inter_node: {latency: 1us}, intra_node: {latency: 1us}})");
  EXPECT_THAT(nodes_of_job("n.b,n.a,m.site,192.0.2.2", 4, 1, {}, site), ElementsAre(1, 0, 2, 4));
  for (const auto& [hosts, cause] :
       {std::pair("n,m", "could be"), {"m.a,m.b", "would both be"}, {"m,192.0.2.3", "no host"}, {"m,n.c", "no host"}})
    EXPECT_THAT(input_error([&, list = hosts] { nodes_of_job(list, 2, 1, {}, site); }), HasSubstr(cause));
}

}  // namespace
}  // namespace collsim::test
