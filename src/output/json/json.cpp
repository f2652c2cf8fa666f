#include "output/json/json.hpp"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

namespace collsim {

std::string dumped(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

void write_streamed(std::ostream& out, const Json& object, const std::string& key,
                    const std::function<void(const JsonSink&)>& items, int indent) {
  // Quotes and line ends within strings are escaped, so neither search can stop inside a user's text.
  const std::string frame = dumped(object, indent);
  const std::size_t array_end = frame.find(']', frame.rfind(dumped(key) + ':'));
  const std::string margin(std::max(indent, 0), ' ');
  out << frame.substr(0, array_end);
  std::string_view separator;
  items([&](const Json& item) {
    out << std::exchange(separator, ",") << '\n'
        << margin << margin
        << (indent < 0 ? dumped(item) : absl::StrReplaceAll(dumped(item, 0), {{",\n", ", "}, {"\n", ""}}));
  });
  out << '\n' << margin << frame.substr(array_end) << '\n';
}

void write_as_json(std::ostream& out, const Document& document, Styles /*styles*/) {
  constexpr int indent = 2;
  const Sheet& sheet = document.rows_with_fields ? *document.rows_with_fields : document.sheet;
  Json object = document.fields();
  if (document.settings) object["settings"] = document.settings();
  if (sheet.columns.empty()) {
    out << dumped(object, indent) << '\n';
    return;
  }
  object["rows"] = Json::array();
  const auto rows = [&sheet](const JsonSink& sink) {
    Json row = Json::object();
    sheet.rows([&](const std::vector<Cell>& cells) {
      for (std::size_t column = 0; column < cells.size(); ++column) row[sheet.columns[column]] = to_json(cells[column]);
      sink(row);
    });
  };
  write_streamed(out, object, "rows", rows, indent);
}

}  // namespace collsim
