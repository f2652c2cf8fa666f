#include "support/support.hpp"

namespace collsim::test {
namespace {

/// Two leaves of four nodes, with one cable of 1 GB/s each to the spine. The main job sends from node0 to node4.
class OtherJobs : public testing::Test {
 protected:
  [[nodiscard]] std::string scenario(const std::string& others) const { return scenario_with("other_jobs: " + others); }
  [[nodiscard]] std::string scenario_with(const std::string& last_line) const {
    return folder.write("s.yaml", R"(platform: ideal
set: {fabric: {topology: fat-tree, radix: 5, oversubscription: '4:1', nodes: 8}, messages.one_at_a_time: no, placement.hosts: 'node[0,4]'}
collective: bcast
sizes: 100000000
)" + last_line);
  }
  [[nodiscard]] double milliseconds(const std::string& others, const std::string& flags = "") const {
    return collsim_json("run " + scenario(others) + flags)["rows"][0]["t_max_us"].get<double>() / 1000;
  }

  Scratch folder;
};

TEST_F(OtherJobs, TakeTheirFairShareOfACableOnBothEngines) {
  for (const std::string engine : {" --engine flow", " --engine smpi"}) {
    EXPECT_NEAR(milliseconds("[]", engine), 100, 0.1);
    EXPECT_NEAR(milliseconds("[{collective: alltoall, size: 10MB, hosts: 'node[1,5]'}]", engine), 200, 1);
    EXPECT_NEAR(milliseconds("[{collective: alltoall, size: 10MB, hosts: 'node[1-2]'}]", engine), 100, 0.1)
        << "it stays on its leaf";
    EXPECT_NEAR(milliseconds("[{collective: incast, size: 10MB, hosts: 'node[5,1-3]'}]", engine), 400, 2);
    EXPECT_NEAR(milliseconds("[{collective: incast, size: 10MB, hosts: 'node[1,5-7]'}]", engine), 100, 0.1)
        << "it sends the other way";
  }
}

// Of every 30 ms, the neighbour computes for 10 and shares the cable for 20. So the main job gets two thirds.
TEST_F(OtherJobs, RepeatAWorkloadUntilTheMainJobEnds) {
  folder.write("w.yaml", "workload: [{compute: 10ms}, {collective: sendrecv, size: 10MB, start: a}, {wait: a}]");
  for (const std::string engine : {" --engine flow", " --engine smpi"})
    EXPECT_NEAR(milliseconds("[{workload: w.yaml, hosts: 'node[1,5]'}]", engine), 150, 1);
}

// Those are 1, 2 and 3 on the first leaf, and then 5 on the second.
TEST_F(OtherJobs, WithoutHostsTakeTheFirstIdleNodes) {
  EXPECT_NEAR(milliseconds("[{collective: sendrecv, size: 10MB, ranks: 3}]"), 100, 0.1);
  EXPECT_NEAR(milliseconds("[{collective: sendrecv, size: 10MB, ranks: 4}]"), 200, 1);
}

TEST_F(OtherJobs, ShowInExplanationsAndSweeps) {
  const std::string file =
      scenario_with("sweep: {other_jobs: [[], [{collective: incast, size: 10MB, hosts: 'node[5,1]'}]]}");
  const nlohmann::json rows = collsim_json("sweep " + file + " -o " + folder.path("out"))["rows"];
  EXPECT_NEAR(rows[1]["t_max_us"].get<double>() / rows[0]["t_max_us"].get<double>(), 2, 0.01);
  const ProcessResult explained = collsim("run " + scenario("[{collective: incast, size: 10MB, hosts: 'node[5,1]'}]") +
                                          " --explain --trace " + folder.path("t.json"));
  EXPECT_EQ(explained.status, 0) << explained.errors;
  EXPECT_THAT(explained.output, HasSubstr("shared with 1 other job"));
}

TEST_F(OtherJobs, ThatShareNoLinkLeaveTheTimeAsItIs) {
  for (const std::string platform : {"platform: edr-fat-tree\nranks: 8\nppn: 4\n", "platform: dgx-a100\nranks: 16\n"}) {
    const std::string alone =
        platform + "collective: allreduce\nsizes: [8, 64KiB, 4MiB]\nengine: flow\nset: {fabric.nodes: 4}\n";
    const nlohmann::json usual = collsim_json("run " + folder.write("a.yaml", alone))["rows"];
    const nlohmann::json shared = collsim_json(
        "run " +
        folder.write("b.yaml", alone + "other_jobs: [{collective: alltoall, size: 1MiB, ranks: 16, ppn: 8}]"))["rows"];
    for (std::size_t row = 0; row < usual.size(); ++row)
      EXPECT_NEAR(shared[row]["t_max_us"].get<double>() / usual[row]["t_max_us"].get<double>(), 1, 0.001) << platform;
  }
}

TEST_F(OtherJobs, MistakesAreNamed) {
  for (const auto& [job, cause] : std::map<std::string, std::string>{
           {"{collective: bcast, size: 8}", "give the job's 'hosts', or its 'ranks'"},
           {"{size: 8, ranks: 2}", "give either 'collective'"},
           {"{collective: bcast, size: 8, hosts: 'node[0-1]'}", "two jobs have a host in common"},
           {"{collective: bcast, size: 8, ranks: 7}", "besides those of other jobs"},
           {"{collective: incast, ranks: 2}", "'size' is missing"},
           {"{workload: [{compute: 1ms}], ranks: 2}", "sends no messages"},
           {"{workload: [{send: 1MB, to: all}, {receive: 1MB, from: all}], ranks: 2}", "deadlock"}}) {
    const ProcessResult result = collsim("run " + scenario("[" + job + "]"));
    EXPECT_EQ(result.status, 2) << job;
    EXPECT_THAT(result.errors, HasSubstr(cause));
  }
  EXPECT_THAT(collsim("run --engine hockney " +
                      folder.write("h.yaml", "collective: barrier\nother_jobs: [{collective: barrier, ranks: 2}]"))
                  .errors,
              HasSubstr("sees no other jobs"));
}

}  // namespace
}  // namespace collsim::test
