#include "core/yaml.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <map>
#include <set>
#include <sstream>

#include "core/line_reader.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

constexpr Bytes largest_file = 64 * MiB;
constexpr std::size_t deepest_nesting = 32;
constexpr std::size_t most_values = 4'000'000;

/// Builds settings from the parser's events, which lets it stop as soon as a limit is passed.
class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(std::string name, bool numbered) : name_(std::move(name)), numbered_(numbered) {}

  Setting take() {
    if (documents_.empty()) throw InputError("{}: the file is empty", name_);
    return std::move(documents_.front());
  }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    // yaml-cpp reports a stray comma as an endless series of empty documents.
    if (open_.empty() && ++empty_documents_ > deepest_nesting) throw YAML::ParserException(mark, "unexpected text");
    if (!open_.empty()) OnScalar(mark, "", anchor, "");
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    Setting setting = start(Setting::Kind::Text, mark);
    setting.text = trim(value);
    finish(std::move(setting), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const Setting here = start(Setting::Kind::Text, mark);
    if (!anchors_.contains(anchor)) here.fail("an alias refers to itself");
    charge(anchors_[anchor], open_.size());
    finish(anchors_[anchor], YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({start(Setting::Kind::List, mark), anchor});
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({start(Setting::Kind::Map, mark), anchor});
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Setting setting;
    YAML::anchor_t anchor;
    /// In a map, the key that awaits its value.
    std::optional<Setting> key;
    std::set<std::string> seen;
  };

  void charge(const Setting& setting, std::size_t depth) {
    values_ += 1 + (setting.text.size() + setting.path.size()) / 64;
    if (values_ > most_values) throw InputError("{}: more than {} values", setting.origin, most_values);
    if (depth > deepest_nesting) throw InputError("{}: nested deeper than {} levels", setting.origin, deepest_nesting);
    for (const Setting& child : setting.children) charge(child, depth + 1);
  }

  Setting start(Setting::Kind kind, const YAML::Mark& mark) {
    Setting setting{.kind = kind, .origin = numbered_ ? fmt::format("{}:{}", name_, mark.line + 1) : name_};
    if (!open_.empty()) {
      const Open& parent = open_.back();
      setting.path = parent.setting.path;
      if (parent.key) {
        setting.path += (setting.path.empty() ? "" : ".") + parent.key->text;
        setting.origin = parent.key->origin;
      }
    }
    charge(setting, open_.size());
    return setting;
  }

  /// YAML's merge key: the map gets the keys that it lacks from each map under `<<`, the first of them first.
  static void merge_into(Open& map) {
    const Setting merged = map.setting.at("<<");
    map.setting.remove("<<");
    for (const Setting* other : merged.items()) {
      if (other->kind != Setting::Kind::Map) map.setting.fail("'<<' merges a map, or a list of maps, such as *name");
      for (const Setting& entry : other->children) {
        if (map.seen.insert(entry.key).second) map.setting.children.push_back(entry);
      }
    }
  }

  void close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    if (closed.seen.contains("<<")) merge_into(closed);
    finish(std::move(closed.setting), closed.anchor);
  }

  void finish(Setting setting, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = setting;
    if (open_.empty()) {
      if (!documents_.empty()) setting.fail("a second YAML document starts here; keep one in a file");
      documents_.push_back(std::move(setting));
      return;
    }
    Open& parent = open_.back();
    if (parent.setting.kind == Setting::Kind::Map) {
      if (!parent.key) {
        if (!parent.seen.insert(setting.as_text()).second) {
          setting.fail(fmt::format("the key {} is given twice", quote(setting.text)));
        }
        parent.key = std::move(setting);
        return;
      }
      setting.key = parent.key->text;
      parent.key.reset();
    }
    parent.setting.children.push_back(std::move(setting));
  }

  std::string name_;
  bool numbered_;
  std::vector<Open> open_;
  std::vector<Setting> documents_;
  std::map<YAML::anchor_t, Setting> anchors_;
  std::size_t values_ = 0;
  std::size_t empty_documents_ = 0;
};

Setting parse_lines(LineReader& lines, bool numbered, std::string text = "") {
  while (const std::optional<std::string_view> line = lines.next()) {
    const std::string_view content = trim(*line);
    const std::string_view indent = line->substr(0, line->find_first_not_of(" \t"));
    const bool is_comment = content.empty() || content.starts_with('#') || content.starts_with("```");
    if (!is_comment && contains(indent, "\t")) lines.fail("indented with a tab, which YAML forbids; use spaces");
    if (!is_comment) text.append(indent).append(content);
    text += '\n';
    if (std::ssize(text) > largest_file.value()) {
      throw InputError("{}: is larger than the limit of {}", lines.name(), format_size(largest_file));
    }
  }
  std::istringstream stream(text);
  TreeBuilder builder(lines.name(), numbered);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    throw InputError("{}:{}: not valid YAML: {}", lines.name(), error.mark.line + 1, printable(error.msg));
  }
  return builder.take();
}

using Comments = std::map<std::string, std::string>;

void emit(YAML::Emitter& out, const Setting& setting, const Comments* comments = nullptr,
          const std::string& path = "") {
  if (setting.kind == Setting::Kind::Text) {
    out << setting.text;
    if (comments != nullptr && comments->contains(path)) out << YAML::Comment(comments->at(path));
    return;
  }
  const bool is_map = setting.kind == Setting::Kind::Map;
  if (!is_map && !setting.children.empty() && setting.children.front().kind == Setting::Kind::Text) out << YAML::Flow;
  const auto is_text = [](const Setting& child) { return child.kind == Setting::Kind::Text; };
  // An item of a list adds an empty name to the path.
  const bool is_in_list = path.ends_with('.') || contains(path, "..");
  if (comments != nullptr && is_map && is_in_list && std::ranges::all_of(setting.children, is_text)) out << YAML::Flow;
  out << (is_map ? YAML::BeginMap : YAML::BeginSeq);
  for (const Setting& child : setting.children) {
    if (is_map) out << YAML::Key << child.key << YAML::Value;
    emit(out, child, comments, comments == nullptr ? "" : (path.empty() ? "" : path + ".") + (is_map ? child.key : ""));
  }
  out << (is_map ? YAML::EndMap : YAML::EndSeq);
}

}  // namespace

Setting load_yaml(const std::filesystem::path& path) {
  LineReader lines(path.string());
  return parse_lines(lines, true);
}

Setting parse_yaml(const std::string& name, const std::string& text) {
  LineReader lines(name, text);
  return parse_lines(lines, true);
}

Setting parse_rest_as_yaml(std::string_view line, LineReader& lines) {
  return parse_lines(lines, true, std::string(lines.line_number() - 1, '\n').append(line) + '\n');
}

Setting parse_flag_value(const std::string& flag, const std::string& text) {
  if (!text.starts_with('[') && !text.starts_with('{')) return flag_setting(flag, text);
  LineReader lines(flag, text);
  return parse_lines(lines, false);
}

std::string to_commented_yaml(const Setting& setting, const Comments& comments) {
  YAML::Emitter out;
  emit(out, setting, &comments);
  return std::string(out.c_str()) + "\n";
}

std::string to_yaml(const Setting& setting) {
  YAML::Emitter out;
  emit(out, setting);
  return std::string(out.c_str()) + "\n";
}

}  // namespace collsim
