#include "core/setting.hpp"

#include <algorithm>
#include <limits>

#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim {

std::string Setting::place() const { return path.empty() ? origin : fmt::format("{}: {}", origin, printable(path)); }

void Setting::fail(std::string_view cause) const { throw InputError("{}: {}", place(), cause); }

const std::string& Setting::as_text() const {
  if (kind != Kind::Text) fail(fmt::format("expected a single value, not a {}", kind == Kind::List ? "list" : "map"));
  if (text.empty()) fail("the value is missing");
  return text;
}

int Setting::as_count(int least, int most) const {
  return as([=](std::string_view value) { return parse_count(value, least, most); });
}

std::vector<const Setting*> Setting::items() const {
  if (kind != Kind::List) return {this};
  if (children.empty()) fail("the list is empty");
  return mapped(children, [&](const Setting& child) { return &child; });
}

void Setting::allow_keys(const std::vector<std::string>& known) const {
  if (kind != Kind::Map) {
    fail(fmt::format("expected lines of 'key: value', with a space after the colon. Keys: {}", join(known, ", ")));
  }
  for (const Setting& child : children) {
    if (!contains(known, child.key)) child.fail("unknown key. " + suggest(child.key, known));
  }
}

const Setting* Setting::find(std::string_view name) const {
  for (const Setting& child : children) {
    if (child.key == name) return &child;
  }
  return nullptr;
}

const Setting* Setting::find_dotted(std::string_view dotted_path) const {
  const Setting* found = this;
  for (const std::string_view name : split(dotted_path, '.')) found = found != nullptr ? found->find(name) : nullptr;
  return found;
}

const Setting& Setting::at(std::string_view name) const {
  const Setting* child = find(name);
  if (child == nullptr) fail(fmt::format("the key '{}' is missing", name));
  return *child;
}

std::vector<std::string> Setting::texts_at(std::string_view name) const {
  std::vector<std::string> texts;
  if (const Setting* list = find(name)) {
    for (const Setting* item : list->items()) texts.push_back(item->as_text());
  }
  return texts;
}

void Setting::assign(std::string_view dotted_path, Setting value) {
  constexpr std::size_t deepest = 16;
  const std::vector<std::string_view> names = split(dotted_path, '.');
  if (names.size() > deepest) value.fail("the key has too many parts");
  Setting* place = this;
  for (const std::string_view name : names) {
    if (place->kind != Kind::Map) value.fail(fmt::format("'{}' has no keys below it", place->key));
    if (place->find(name) == nullptr) place->children.push_back({.key = std::string(name), .origin = value.origin});
    place = &*std::ranges::find(place->children, name, &Setting::key);
  }
  value.key = place->key;
  *place = std::move(value);
}

void Setting::merge(std::string_view dotted_path, const Setting& value) {
  const Setting* present = find_dotted(dotted_path);
  if (present == nullptr || present->kind != Kind::Map || value.kind != Kind::Map) return assign(dotted_path, value);
  for (const Setting& child : value.children) merge(fmt::format("{}.{}", dotted_path, child.key), child);
}

void Setting::remove(std::string_view name) {
  std::erase_if(children, [name](const Setting& child) { return child.key == name; });
}

void Setting::require_format_version(int newest) const {
  const Setting* version = find("format_version");
  if (version != nullptr && version->as_count(1, std::numeric_limits<int>::max()) > newest) {
    version->fail(fmt::format("the file needs a newer collsim; this one reads versions up to {}", newest));
  }
}

std::vector<Setting> listed(const Setting* setting) {
  std::vector<Setting> values;
  for (const Setting* item : setting != nullptr ? setting->items() : std::vector<const Setting*>()) {
    for (const std::string_view piece : split(item->as_text(), ',')) values.emplace_back(*item).text = piece;
  }
  return values;
}

Setting list_setting(const std::vector<std::string>& texts) {
  Setting list{.kind = Setting::Kind::List};
  std::ranges::transform(texts, std::back_inserter(list.children), text_setting);
  return list;
}

Setting flag_setting(std::string flag, std::string text) {
  return {.kind = Setting::Kind::Text, .origin = std::move(flag), .text = std::move(text)};
}

}  // namespace collsim
