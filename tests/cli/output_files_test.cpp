#include <map>

#include "support/support.hpp"

namespace collsim::test {
namespace {

TEST(OutputFiles, NeverReplaceAnInput) {
  const Scratch scratch;
  const std::string release = COLLSIM_SOURCE "/tests/release/0.1.0/";
  const std::map<std::string, std::string> inputs{
      {"ib.txt", file_text(release + "ibnetdiscover.txt")},
      {"tables.txt", file_text(release + "tables.txt")},
      {"site.yaml", file_text(release + "platforms/ideal.yaml")},
      {"rules.yaml", file_text(release + "library.yaml")},
      {"fit.yaml", file_text(release + "fit.yaml")},
      {"imb.txt", file_text(release + "pingpong.txt")},
      {"job.hosts", "node1\nnode2\n"},
      {"leaves.conf", "SwitchName=s Nodes=n[1-2]\n"},
      {"topology.conf", "Include leaves.conf\n"},
      {"s.yaml", "collective: barrier\nranks: 2\nplatform: site.yaml\nlibrary: rules.yaml\nfit: fit.yaml\n"}};
  for (const auto& [name, text] : inputs) scratch.write(name, text);
  std::filesystem::create_symlink("ib.txt", scratch.path("link"));
  for (const std::string command :
       {"topology --import @ib.txt -o @ib.txt", "topology --import @ib.txt -o @link",
        "topology --import @ib.txt --tables @tables.txt -o @tables.txt", "topology --import @ib.txt --export @ib.txt",
        "topology --import @topology.conf -o @leaves.conf", "topology --hostfile @job.hosts --export @job.xml",
        "topology --platform @site.yaml -o @site.yaml", "run @s.yaml -o @site.yaml", "run @s.yaml --report @rules.yaml",
        "run @s.yaml --trace @fit.yaml", "run --collective barrier --hostfile @job.hosts --traffic @job.hosts",
        "sweep @s.yaml -o @out --report @site.yaml", "validate FORUM --baseline @imb.txt -o @imb.txt",
        "calibrate @imb.txt --platform @site.yaml -o @site.yaml", "tune --library @rules.yaml -o @rules.yaml"}) {
    const ProcessResult result = collsim(replaced(command, "@", scratch.path("")));
    EXPECT_EQ(result.status, 2) << command;
    EXPECT_THAT(result.errors, HasSubstr("is an input")) << command;
  }
  for (const auto& [name, text] : inputs) EXPECT_EQ(file_text(scratch.path(name)), text) << name;
  EXPECT_EQ(scratch.files().size(), inputs.size() + 1);
}

TEST(OutputFiles, NeverReplaceEachOther) {
  const Scratch scratch;
  for (const std::string command : {"topology --export @c.xml -o @c.hosts", "topology --draw @f.dot -o @./f.dot",
                                    "sweep fdr-or-edr -o @out --report @out/results.csv"})
    EXPECT_THAT(collsim(replaced(command, "@", scratch.path(""))).errors, HasSubstr("both name")) << command;
  EXPECT_THAT(scratch.files(), IsEmpty());
}

}  // namespace
}  // namespace collsim::test
