
#include "platform/host_list.hpp"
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

TEST(HostList, AHostFileRepeatsSlots) {
  const Scratch scratch;
  EXPECT_THAT(read_host_file(scratch.write("hosts", "# job\r\na slots=2\r\n\r\nb:1\r\nc\r\n")),
              ElementsAre("a", "a", "b", "c"));
}

}  // namespace
}  // namespace collsim::test
