#include <rapidcheck.h>

#include "core/quantity.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

TEST(Quantity, SizesTakeBinaryAndDecimalUnits) {
  EXPECT_EQ(parse_size("30"), Bytes(30));
  EXPECT_EQ(parse_size("4 MiB"), Bytes(4194304));
  EXPECT_EQ(parse_size("1.5k"), Bytes(1536));
  EXPECT_EQ(parse_size("2MB"), Bytes(2000000));
}

TEST(Quantity, RatesTellBitsFromBytes) {
  EXPECT_DOUBLE_EQ(parse_rate("56Gb/s").value(), 7e9);
  EXPECT_DOUBLE_EQ(parse_rate("6.3GB/s").value(), 6.3e9);
  EXPECT_DOUBLE_EQ(parse_byte_time("4GB/s").value(), 0.25e-9);
  EXPECT_DOUBLE_EQ(parse_byte_time("0.25ns/B").value(), 0.25e-9);
}

TEST(Quantity, RangesDouble) {
  EXPECT_THAT(parse_sizes("0:4,30"), ElementsAre(Bytes(0), Bytes(1), Bytes(2), Bytes(4), Bytes(30)));
  EXPECT_THAT(parse_counts("3:20", 100), ElementsAre(3, 6, 12));
}

TEST(Quantity, MistakesAreNamed) {
  EXPECT_THAT(input_error([] { std::ignore = parse_time("200"); }), HasSubstr("no unit"));
  EXPECT_THAT(input_error([] { std::ignore = parse_time("1,5us"); }), HasSubstr("decimal point"));
  EXPECT_THAT(input_error([] { std::ignore = parse_rate("6gb/s"); }), HasSubstr("unknown unit"));
  EXPECT_THAT(input_error([] { std::ignore = parse_rate("0GB/s"); }), HasSubstr("not between"));
  EXPECT_THAT(input_error([] { std::ignore = parse_size("-1"); }), HasSubstr("negative"));
  EXPECT_THAT(input_error([] { std::ignore = parse_size("nan"); }), HasSubstr("not a quantity"));
  EXPECT_THAT(input_error([] { std::ignore = parse_size("1e30"); }), HasSubstr("past the limit"));
  EXPECT_THAT(input_error([] { std::ignore = parse_size("1PiB"); }), HasSubstr("past the limit"));
  EXPECT_THAT(input_error([] { std::ignore = parse_sizes("8:2"); }), HasSubstr("backwards"));
  EXPECT_THAT(input_error([] { std::ignore = parse_counts("1,024", 4096); }), HasSubstr("thousands"));
  EXPECT_THAT(input_error([] { std::ignore = parse_fraction("20"); }), HasSubstr("20%"));
}

TEST(Quantity, APrintedSizeReadsBack) {
  EXPECT_TRUE(rc::check([] {
    const Bytes size(*rc::gen::inRange<std::int64_t>(0, 5000) << *rc::gen::inRange(0, 36));
    RC_ASSERT(parse_size(format_size(size)) == size);
  }));
}

}  // namespace
}  // namespace collsim::test
