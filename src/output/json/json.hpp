#pragma once

#include <functional>
#include <ostream>
#include <string>

#include "output/document.hpp"

namespace collsim {

/// On one line unless indented. Bytes that are not UTF-8 are replaced.
[[nodiscard]] std::string dumped(const Json& value, int indent = -1);

using JsonSink = std::function<void(const Json&)>;
/// Writes `object`, whose `key` is an empty array, with the `items` in that array. Each is written as it comes, on a
/// line of its own, so a long array is never held whole.
void write_streamed(std::ostream& out, const Json& object, const std::string& key,
                    const std::function<void(const JsonSink&)>& items, int indent = -1);

/// One object: the fields, then the sheet under `rows`.
void write_as_json(std::ostream& out, const Document& document, Styles styles);

}  // namespace collsim
