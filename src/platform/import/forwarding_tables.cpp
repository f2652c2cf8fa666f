#include <algorithm>
#include <charconv>

#include "core/error.hpp"
#include "core/text.hpp"
#include "platform/import/survey.hpp"

namespace collsim {

SurveyedTables read_forwarding_tables(const std::string& path) {
  SurveyedTables tables;
  std::map<int, int>* table = nullptr;
  LineReader lines(path);
  while (const std::optional<std::string_view> line = lines.next()) {
    const std::vector<std::string_view> words = split_words(*line);
    if (words.size() < 2) continue;
    if (words[0] == "Unicast" || words[0] == "Multicast") {
      const auto guid = std::ranges::find(words, "guid");
      table = words[0] == "Unicast" && words.end() - guid > 1 ? &tables[guid_key(*(guid + 1))] : nullptr;
    } else if (table != nullptr && words[0].starts_with("0x")) {
      // The LID is in hex, and the port in decimal with leading zeros.
      int lid = 0;
      const std::int64_t port = to_integer(words[1]).value_or(-1);
      if (std::from_chars(words[0].begin() + 2, words[0].end(), lid, 16).ptr != words[0].end() || port < 0 ||
          port > 255) {
        throw InputError("{}:{}: expected a LID and a port, as in '0x0001 005'", path, lines.line_number());
      }
      (*table)[lid] = static_cast<int>(port);
    }
  }
  if (tables.empty())
    throw InputError("{}: no forwarding table found. Give opensm-lfts.dump, or the output of dump_fts", path);
  return tables;
}

}  // namespace collsim
