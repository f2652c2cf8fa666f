#include "core/line_reader.hpp"

#include "support/support.hpp"

namespace collsim::test {
namespace {

std::vector<std::string> lines_of(const std::string& content) {
  LineReader reader("file", content);
  std::vector<std::string> lines;
  while (const std::optional<std::string_view> line = reader.next()) lines.emplace_back(*line);
  return lines;
}

TEST(LineReader, TakesEveryKindOfLineEnd) {
  EXPECT_THAT(lines_of("a\nb\r\nc\rd\r\r\n\ne"), ElementsAre("a", "b", "c", "d", "", "e"));
}

TEST(LineReader, JoinsALineEndThatIsSplitBetweenReads) {
  const std::string first(65535, 'x');
  EXPECT_THAT(lines_of(first + "\r\ny"), ElementsAre(first, "y"));
}

TEST(LineReader, DecodesByteOrderMarks) {
  using namespace std::string_literals;
  EXPECT_THAT(lines_of("\ufeffa\u00a0b\n"), ElementsAre("a b"));
  EXPECT_THAT(lines_of("\xff\xfe\x61\0\n\0\xb5\0"s), ElementsAre("a", "\u00b5"));
  EXPECT_THAT(lines_of("\xfe\xff\0\x61\0\n"s), ElementsAre("a"));
}

TEST(LineReader, JoinsAUtf16PairThatIsSplitBetweenReads) {
  using namespace std::string_literals;
  // With the mark, the first 64 KiB end between the halves of U+1F600.
  std::string content = "\xff\xfe";
  for (int count = 0; count < 32766; ++count) content += "x\0"s;
  EXPECT_THAT(lines_of(content + "\x3d\xd8\0\xde"s), ElementsAre(std::string(32766, 'x') + "\U0001f600"));
  EXPECT_THAT(input_error([] { lines_of("\xff\xfe\0\xdex\0"s); }), HasSubstr("not valid UTF-16"));
}

TEST(LineReader, DropsColourCodesAndHolesOfZeroBytes) {
  using namespace std::string_literals;
  EXPECT_THAT(lines_of("\x1b[1;32mup\x1b[0m\x1b[K 4X\na\0\0\0b\ncut\x1b[3"s), ElementsAre("up 4X", "ab", "cut"));
}

TEST(LineReader, RefusesBinaryDataAndEndlessLines) {
  EXPECT_THAT(input_error([] { lines_of(std::string("ELF\0\1", 5)); }), HasSubstr("binary"));
  EXPECT_THAT(input_error([] { lines_of("a\n" + std::string(LineReader::max_line.value() + 1, 'x')); }),
              HasSubstr("file:2: the line is longer"));
}

}  // namespace
}  // namespace collsim::test
