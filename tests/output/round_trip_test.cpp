#include <rapidcheck.h>
#include <nlohmann/json.hpp>
#include <sstream>

#include "output/documents/documents.hpp"
#include "output/formats.hpp"
#include "output/imb/imb_text.hpp"
#include "output/json/json.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

struct MadeUp {
  Collective collective;
  int ranks;
  std::vector<std::pair<Bytes, Timing>> rows;
};

std::vector<MadeUp> made_up_tables() {
  std::vector<MadeUp> tables(*rc::gen::inRange(1, 4));
  int ranks = 2;
  for (MadeUp& table : tables) {
    table = {static_cast<Collective>(*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, all_collectives().size()))),
             ranks += *rc::gen::inRange(1, 5000)};
    Bytes size;
    for (int rows = table.collective == Collective::Barrier ? 1 : *rc::gen::inRange(1, 20); rows > 0; --rows) {
      const Seconds least = static_cast<double>(*rc::gen::inRange<std::int64_t>(1, 1000) << *rc::gen::inRange(0, 32)) *
                            0.01 * microsecond;
      table.rows.emplace_back(size, traits(table.collective).two_ranks
                                        ? Timing{.min = least, .max = least, .mean = least}
                                        : Timing{.min = least, .max = 3.0 * least, .mean = 2.0 * least});
      size += Bytes(*rc::gen::inRange(1, 100000));
    }
  }
  return tables;
}

std::string as_imb(const std::vector<MadeUp>& tables) {
  std::ostringstream out;
  imb_text::write_banner(out, true, "mpich", Method::Imb3, true);
  for (const MadeUp& table : tables) {
    imb_text::write_heading(out, table.collective, {table.ranks, 4}, "");
    for (const auto& [size, timing] : table.rows) imb_text::write_row(out, table.collective, size, 100, timing);
  }
  imb_text::write_end(out);
  return out.str();
}

void assert_same(const Measurements& read, const std::vector<MadeUp>& tables) {
  RC_ASSERT(read.warnings.empty());
  RC_ASSERT(read.tables.size() == tables.size());
  for (std::size_t nth = 0; nth < tables.size(); ++nth) {
    const MeasuredTable& table = read.tables[nth];
    RC_ASSERT(table.collective() == tables[nth].collective && table.ranks == tables[nth].ranks &&
              table.run->method == Method::Imb3);
    RC_ASSERT(table.rows.size() == tables[nth].rows.size());
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      const auto& [size, timing] = tables[nth].rows[row];
      const auto near = [](std::optional<Seconds> a, Seconds b) {
        return std::abs(in_us(a) - in_us(b)) < 0.001 + 1e-11 * in_us(b);
      };
      RC_ASSERT(table.rows[row].bytes == size && near(table.rows[row].min, timing.min) &&
                near(table.rows[row].max, timing.max) && near(table.rows[row].mean, timing.mean));
    }
  }
}

TEST(RoundTrip, ImbTextReadsBackHoweverItIsPasted) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<MadeUp> tables = made_up_tables();
    std::string text = as_imb(tables);
    if (*rc::gen::arbitrary<bool>()) text = replaced(text, ".", ",");
    if (*rc::gen::arbitrary<bool>()) text = replaced(replaced(text, "   ", " "), "  ", "\t");
    const std::string prefix = *rc::gen::element<std::string>("", "> ", "[12] ", "[1,0]<stdout>:");
    assert_same(read_text(prefix + replaced(text, "\n", *rc::gen::element<std::string>("\n", "\r\n", "\n\n") + prefix)),
                tables);
  }));
}

TEST(RoundTrip, CsvReadsBackAlsoFromASpreadsheet) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<MadeUp> tables = made_up_tables();
    std::ostringstream csv;
    const ReadResult result{.measurements = read_text(as_imb(tables))};
    write_csv(csv, document_of(result).sheet);
    assert_same(read_text(csv.str()), tables);
    // A table whose only decimals look like thousands would be ambiguous, and is refused; these have two at most.
    assert_same(read_text("\ufeff" + replaced(replaced(replaced(csv.str(), ",", ";"), ".", ","), "\n", "\r\n")),
                tables);
  }));
}

TEST(Sheet, TextStaysText) {
  const Sheet sheet{{"a", "b", "c"},
                    [](const Sheet::Sink& sink) { sink({cell("=1+1"), cell("x,\"y\"\n\xff"), cell(-1.5)}); }};
  std::ostringstream csv;
  write_csv(csv, sheet);
  EXPECT_EQ(csv.str(), "a,b,c\n'=1+1,\"x,\"\"y\"\"\n\xff\",-1.5\n");
  std::ostringstream json;
  write_as_json(json, {.sheet = sheet, .fields = [] { return Json::object(); }}, {});
  EXPECT_EQ(Json::parse(json.str())["rows"][0]["b"], "x,\"y\"\n\ufffd");
}

}  // namespace
}  // namespace collsim::test
