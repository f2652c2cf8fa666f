
#include "core/yaml.hpp"
#include "core/quantity.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

std::string yaml_error(const std::string& text) {
  return input_error([&] { std::ignore = parse_yaml("f.yaml", text); });
}

TEST(Yaml, ComplaintsNameFileLineAndKey) {
  const Setting file = parse_yaml("f.yaml", "# comment\nouter:\n  inner: 5\n");
  EXPECT_THAT(input_error([&] { file.at("outer").at("inner").as(parse_time); }),
              HasSubstr("f.yaml:3: outer.inner: '5' has no unit"));
  EXPECT_THAT(input_error([&] { file.at("outer").allow_keys({"inne"}); }), HasSubstr("Did you mean 'inne'?"));
}

TEST(Yaml, NothingIsSilentlyDropped) {
  EXPECT_THAT(yaml_error("a: 1\na: 2\n"), HasSubstr("f.yaml:2: the key 'a' is given twice"));
  EXPECT_THAT(yaml_error("a: 1\n---\nb: 2\n"), HasSubstr("second YAML document"));
  EXPECT_THAT(yaml_error("a:\n\tb: 1\n"), HasSubstr("f.yaml:2: indented with a tab"));
  EXPECT_THAT(yaml_error("a: [1\n"), HasSubstr("not valid YAML"));
  EXPECT_THAT(yaml_error("# only a comment\n"), HasSubstr("empty"));
  EXPECT_THAT(yaml_error(",\n"), HasSubstr("not valid YAML"));
}

TEST(Yaml, NestingAndAliasesAreLimited) {
  EXPECT_THAT(yaml_error(std::string(40, '[') + std::string(40, ']')), HasSubstr("nested deeper"));
  EXPECT_THAT(yaml_error("a: &a [*a]\n"), HasSubstr("refers to itself"));
  std::string bomb = "k0: &k0 [x, x]\n";
  for (int level = 1; level < 30; ++level) bomb += fmt::format("k{0}: &k{0} [*k{1}, *k{1}, *k{1}]\n", level, level - 1);
  EXPECT_THAT(yaml_error(bomb), HasSubstr("more than"));
}

TEST(Yaml, WrittenTextStaysText) {
  Setting file;
  file.assign("name", text_setting("a: [b] # c\nd"));
  EXPECT_EQ(parse_yaml("f.yaml", to_yaml(file)).at("name").text, "a: [b] # c\nd");
}

TEST(Yaml, AFileFromALaterReleaseIsRefused) {
  EXPECT_THAT(input_error([] { parse_yaml("f.yaml", "format_version: 2\n").require_format_version(1); }),
              HasSubstr("needs a newer collsim"));
}

TEST(Yaml, MergeKeysFillWhatAMapLacks) {
  const Setting file = parse_yaml("f", "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}\n");
  EXPECT_EQ(to_yaml(file.at("c")), "x: 3\ny: 1\nz: 2\n");
  EXPECT_THAT(input_error([] { static_cast<void>(parse_yaml("f", "a: 1\nb: {<<: 2}")); }),
              HasSubstr("f:2: b: '<<' merges a map"));
  const SizeClass inside = make_platform(case_file("merge.yaml")).intra_node.smallest;
  EXPECT_DOUBLE_EQ(in_us(inside.latency), 0.3);
  EXPECT_DOUBLE_EQ(in_us(inside.send_overhead), 1);
}

}  // namespace
}  // namespace collsim::test
