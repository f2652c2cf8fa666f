#include "collectives/library.hpp"

#include <algorithm>

#include "collectives/nccl/algorithms.hpp"
#include "collectives/openmpi_rules.hpp"
#include "collectives/registry.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"

namespace collsim {
namespace {

constexpr int library_format_version = 1;
constexpr int most_rails = 16;

Choice read_choice(Collective collective, const Setting& setting) {
  return setting.as([collective](std::string_view text) { return parse_choice(collective, text); });
}

/// Open MPI's tables measure a reduce_scatter by its whole vector, and other blocked collectives by one block.
Bytes banded_size(const Shape& shape) {
  return shape.collective == Collective::ReduceScatter ? shape.total() : shape.bytes;
}

const std::vector<std::string>& family_names() {
  static const std::vector<std::string> names{"unknown", "openmpi", "mpich", "intelmpi", "mvapich", "nccl"};
  return names;
}

LibraryFamily parse_family(std::string_view name) {
  return static_cast<LibraryFamily>(find_name(name, family_names(), "family"));
}

LibraryVersion parse_library_version(std::string_view text) {
  constexpr std::int64_t largest = 9999;
  std::vector<int> numbers;
  for (const std::string_view part : split(text, '.')) {
    const std::int64_t number = to_integer(part).value_or(-1);
    if (number < 0 || number > largest)
      throw InputError("expected a version such as 4.1 or 4.1.4, not {}", quote(text));
    numbers.push_back(static_cast<int>(number));
  }
  numbers.resize(2);
  return {numbers[0], numbers[1]};
}

/// Fills in the family and version that `source` leaves out. A version means nothing in another family.
void inherit_family(Setting& source, const Setting& base) {
  if (source.find("family") == nullptr) source.assign("family", base.at("family"));
  const Setting* version = base.find("version");
  if (version != nullptr && source.find("version") == nullptr &&
      source.at("family").as(parse_family) == base.at("family").as(parse_family))
    source.assign("version", *version);
}

Protocols read_protocols(const Setting& library, std::string_view where) {
  Protocols protocols{.eager_below = library.at("eager_below").at(where).as(parse_size)};
  const Setting* section = library.find_dotted(fmt::format("transport.{}", where));
  if (section == nullptr) return protocols;
  std::vector<std::string> known{"blocking_eager_below", "inline_below", "zero_copy_from", "match_queues"};
  if (where == "inter_node") {
    known.insert(known.end(), {"fragment", "rails", "split_from", "eager_only_while_faster"});
  } else {
    known.insert(known.end(), {"single_copy", "polled_peers"});
  }
  section->allow_keys(known);
  section->read("blocking_eager_below", protocols.blocking_eager_below, parse_size);
  section->read("inline_below", protocols.inline_below, parse_size);
  section->read("zero_copy_from", protocols.zero_copy_from, parse_size);
  section->read("match_queues", protocols.match_queues,
                [](std::string_view text) { return parse_count(text, 0, max_ranks); });
  section->read("polled_peers", protocols.polled_peers,
                [](std::string_view text) { return parse_count(text, 0, max_cores); });
  section->read("eager_only_while_faster", protocols.is_eager_only_while_faster, parse_switch);
  section->read("fragment", protocols.fragment, parse_size);
  section->read("rails", protocols.rails, [](std::string_view text) { return parse_count(text, 1, most_rails); });
  section->read("split_from", protocols.split_from, parse_size);
  section->read("single_copy", protocols.single_copy, parse_switch);
  return protocols;
}

LibraryTransport read_transport(const Setting& library) {
  library.at("eager_below").allow_keys({"intra_node", "inter_node"});
  if (const Setting* transport = library.find("transport")) transport->allow_keys({"intra_node", "inter_node"});
  return {.intra_node = read_protocols(library, "intra_node"), .inter_node = read_protocols(library, "inter_node")};
}

/// Fills in the keys of `transport` that `library` leaves out. An eager limit of its own also holds for blocking sends.
void inherit_transport(Setting& library, const Setting& base) {
  const Setting* sections = base.find("transport");
  if (sections == nullptr) return;
  for (const Setting& section : sections->children) {
    const bool has_own_limit = library.find_dotted("eager_below." + section.key) != nullptr;
    for (const Setting& entry : section.children) {
      const std::string key = fmt::format("transport.{}.{}", section.key, entry.key);
      if (library.find_dotted(key) == nullptr && !(has_own_limit && entry.key == "blocking_eager_below"))
        library.assign(key, entry);
    }
  }
}

/// A list of rules that ends in this word goes on with those of the library that the file is based on.
constexpr std::string_view inherited_rules = "inherited";

void splice_inherited_rules(Setting& source, const Setting& base) {
  const Setting* own = source.find("rules");
  if (own == nullptr || own->kind != Setting::Kind::Map) return;
  Setting sections = *own;
  for (Setting& section : sections.children) {
    if (section.kind != Setting::Kind::List || section.children.empty() ||
        section.children.back().text != inherited_rules)
      continue;
    section.children.pop_back();
    const Collective collective = section.key_as(parse_collective);
    const Setting& theirs = base.at("rules");
    const bool has_own = theirs.find(traits(collective).name) != nullptr;
    for (const Setting* rule : theirs.at(traits(has_own ? collective : blocking_form(collective)).name).items())
      section.children.push_back(*rule);
  }
  source.assign("rules", std::move(sections));
}

std::string blocking_rules_of(Setting sections) {
  std::erase_if(sections.children,
                [](const Setting& section) { return is_nonblocking(section.key_as(parse_collective)); });
  return to_yaml(sections);
}

/// The shipped file that a file without `family` is a copy of: the one with its rules, or else the one with its name.
std::optional<Setting> shipped_original(const Setting& source, const std::string& name, const Shipped& libraries) {
  const std::string rules = blocking_rules_of(source.at("rules"));
  std::optional<Setting> namesake;
  for (const std::string& shipped_name : libraries.names()) {
    Setting shipped = load_yaml(libraries.find(shipped_name));
    const Setting* shipped_rules = shipped.find("rules");
    if (shipped_rules == nullptr || shipped.find("family") == nullptr || shipped.find("based_on") != nullptr) continue;
    if (blocking_rules_of(*shipped_rules) == rules) return shipped;
    if (shipped_name == name) namesake = std::move(shipped);
  }
  return namesake;
}

/// A hierarchical algorithm runs its own collective again as a part, and leaves that to the `usual` rules.
Setting forced_rules(const Choice& choice, const Setting* usual) {
  Setting name = text_setting(to_string(choice));
  if (!choice.algorithm->is_hierarchical() || usual == nullptr) return name;
  Setting rules{.kind = Setting::Kind::List, .children = {Setting{}}};
  rules.children.front().put("if", "not inside_two_level");
  rules.children.front().assign("use", name);
  for (const Setting* rule : usual->items()) rules.children.push_back(*rule);
  return rules;
}

}  // namespace

std::string_view to_string(LibraryFamily family) { return family_names()[static_cast<std::size_t>(family)]; }

Library::Rule Library::read_rule(Collective collective, const Setting& entry) {
  if (entry.text == inherited_rules) entry.fail("'inherited' must end a list of rules, in a file with 'based_on'");
  if (entry.kind == Setting::Kind::Text) return {.otherwise = read_choice(collective, entry)};
  entry.allow_keys({"if", "below", "use"});
  Rule rule{.otherwise = read_choice(collective, entry.at("use"))};
  entry.read("if", rule.condition, [](std::string_view text) { return Condition(text); });
  entry.read("if", rule.condition_text, printable);
  if (const Setting* bands = entry.find("below")) {
    if (bands->kind != Setting::Kind::Map) bands->fail("expected sizes and algorithms, as in {4KiB: bruck}");
    for (const Setting& band : bands->children) {
      const Bytes limit = band.key_as(parse_size);
      if (!rule.bands.empty() && limit <= rule.bands.back().below) band.fail("sizes must ascend");
      rule.bands.push_back({limit, read_choice(collective, band)});
    }
  }
  return rule;
}

void Library::inherit() {
  const Setting* base_name = source_.find("based_on");
  if (base_name == nullptr) return;
  const std::vector<std::string> shipped = installation_.libraries().names();
  const Library base =
      load(shipped[base_name->as([&](std::string_view name) { return find_name(name, shipped, "shipped library"); })],
           installation_);
  source_.remove("based_on");
  inherit_family(source_, base.source_);
  inherit_transport(source_, base.source_);
  splice_inherited_rules(source_, base.source_);
  for (const Setting& section : base.source_.children) {
    if (section.kind != Setting::Kind::Map || section.key == "transport") continue;
    for (const Setting& entry : section.children) {
      const Setting* own = source_.find(section.key);
      const auto replaces = [&](const Setting& mine) { return same_name(mine.key, entry.key); };
      if (own == nullptr || std::ranges::none_of(own->children, replaces)) {
        source_.assign(section.key + "." + entry.key, entry);
      }
    }
  }
}

void Library::read_family() {
  if (source_.find("family") == nullptr) {
    // The answer goes into the source, so that libraries that are made from this one keep it.
    if (const std::optional<Setting> original = shipped_original(source_, name_, installation_.libraries())) {
      inherit_family(source_, *original);
    } else {
      source_.put("family", to_string(LibraryFamily::Unknown));
    }
  }
  family_ = source_.at("family").as(parse_family);
  source_.read("version", version_, parse_library_version);
  if (version_ && family_ == LibraryFamily::Unknown)
    source_.at("version").fail("a version needs a 'family': openmpi, mpich, intelmpi or mvapich");
}

void Library::read_nccl() {
  for (const std::string_view key : {"eager_below", "transport"}) {
    if (const Setting* unused = source_.find(key))
      unused->fail("this is for MPI libraries; NCCL's protocols are in the platform's section 'gpu'");
  }
  static_cast<void>(source_.at("version"));
  nccl_ = nccl::read_constants(source_.at("nccl"));
  transport_.is_on_gpus = true;
}

Library::Library(Setting source, std::string default_name, Installation installation)
    : source_(std::move(source)),
      name_(std::move(default_name)),
      installation_(std::move(installation)),
      rules_(all_forms_of_collectives().size()) {
  source_.require_format_version(library_format_version);
  source_.allow_keys({"format_version", "name", "description", "checked", "family", "version", "based_on",
                      "eager_below", "transport", "rules", "nccl"});
  inherit();
  source_.read("name", name_, printable);
  if (const Setting* description = source_.find("description")) description_ = printable(description->text);
  const Setting* family = source_.find("family");
  if (family != nullptr && family->as(parse_family) == LibraryFamily::Nccl) {
    read_nccl();
  } else if (const Setting* constants = source_.find("nccl")) {
    constants->fail("this needs 'family: nccl'");
  } else {
    transport_ = read_transport(source_);
  }

  // NCCL's rules are exceptions to its tuning model.
  const Setting& sections = transport_.is_on_gpus && source_.find("rules") == nullptr ? Setting() : source_.at("rules");
  if (sections.kind != Setting::Kind::Map) sections.fail("expected a key for each collective");
  for (const Setting& section : sections.children) {
    const Collective collective = section.key_as(parse_collective);
    std::vector<Rule>& rules = rules_[index(collective)];
    if (!rules.empty()) section.fail("the collective is given twice");
    const std::vector<const Setting*> entries = section.items();
    for (const Setting* entry : entries) {
      rules.push_back(read_rule(collective, *entry));
      const bool has_condition = entry->find("if") != nullptr;
      if (entry == entries.back() ? has_condition && !transport_.is_on_gpus : !has_condition) {
        entry->fail(
            "the last rule, and no other, must be without 'if', so that each rule can apply and one always does");
      }
    }
  }
  read_family();
}

Library Library::load(const std::string& name, const Installation& installation) {
  const std::filesystem::path file = installation.libraries().find(name);
  const std::string title = printable(file.stem().string());
  if (openmpi::is_rules_file(file))
    return openmpi::with_rules(load(std::string(default_library), installation), openmpi::read_rules(file), title);
  try {
    return {load_yaml(file), title, installation};
  } catch (const InputError& error) {
    if (file.extension() == ".yaml" || file.extension() == ".yml") throw;
    throw InputError("{}. A library is collsim's YAML, or Open MPI's dynamic rules, which start with a number",
                     error.what());
  }
}

Library Library::with_forced(std::string_view text) const {
  Setting source = source_;
  for (const std::string_view entry : split(text, ',')) {
    const std::size_t sign = entry.find('=');
    if (sign == std::string_view::npos)
      throw InputError("name the collective too, as in allreduce=ring, not {}", quote(entry));
    const Collective collective = parse_collective(trim(entry.substr(0, sign)));
    const Choice choice = parse_choice(collective, entry.substr(sign + 1));
    std::string key(traits(collective).name);
    for (const Setting& own : source_.at("rules").children) {
      if (find_collective(own.key) == collective) key = own.key;
    }
    source.assign("rules." + key, forced_rules(choice, source_.at("rules").find(key)));
  }
  source.put("name", fmt::format("{} with {}", name_, text));
  return {std::move(source), "", installation_};
}

Collective Library::section_for(Collective collective) const {
  return rules_[index(collective)].empty() ? blocking_form(collective) : collective;
}

bool Library::covers(Collective collective) const {
  if (is_nccl()) return !is_nonblocking(collective) && !gpu_algorithms_for(collective).empty();
  return traits(collective).pattern || !rules_[index(section_for(collective))].empty();
}

std::vector<Choice> Library::repertoire(Collective collective) const {
  std::vector<Choice> choices;
  for (const Rule& rule : rules_[index(section_for(collective))]) {
    for (const Band& band : rule.bands) add_once(choices, band.choice);
    add_once(choices, rule.otherwise);
  }
  return choices;
}

Library Library::flattened() const {
  Setting source = source_;
  Setting sections = source.at("rules");
  for (Setting& section : sections.children) {
    if (section.kind != Setting::Kind::List) continue;
    std::erase_if(section.children, [collective = section.key_as(parse_collective)](const Setting& entry) {
      return entry.find("if") != nullptr && read_rule(collective, entry).otherwise.algorithm->is_hierarchical();
    });
  }
  source.assign("rules", std::move(sections));
  return {std::move(source), name_, installation_};
}

std::string Library::reason_for(const Shape& shape) const {
  const Collective section = section_for(shape.called());
  const std::vector<Rule>& rules = rules_[index(section)];
  const auto rule = std::ranges::find_if(rules, [&](const Rule& each) { return each.condition.holds(shape); });
  if (rule == rules.end() && is_nccl()) {
    const Seconds estimate = nccl::estimate(*choose(shape).algorithm, shape);
    return estimate > Seconds(0)
               ? fmt::format("by the tuning model of {}, which estimates {} for it", name_, format_time(estimate))
               : fmt::format("because {} runs this as a group of sends and receives", name_);
  }
  if (rule == rules.end()) return "the only algorithm of this benchmark";
  std::vector<std::string> causes;
  if (!rule->condition_text.empty()) causes.push_back(rule->condition_text);
  const auto band = std::ranges::upper_bound(rule->bands, banded_size(shape), {}, &Band::below);
  if (band != rule->bands.begin()) causes.push_back("size from " + format_size(std::prev(band)->below));
  if (band != rule->bands.end()) causes.push_back("size below " + format_size(band->below));
  if (causes.empty()) causes.emplace_back(rules.size() > 1 ? "no earlier rule applies" : "always");
  return fmt::format("by rule {} of {} for {} in {} ({})", rule - rules.begin() + 1, rules.size(), traits(section).name,
                     name_, join(causes, "; "));
}

Choice Library::choose(const Shape& shape) const {
  for (const Rule& rule : rules_[index(section_for(shape.called()))]) {
    if (!rule.condition.holds(shape)) continue;
    const auto band = std::ranges::upper_bound(rule.bands, banded_size(shape), {}, &Band::below);
    const Choice choice = band != rule.bands.end() ? band->choice : rule.otherwise;
    // It would go on choosing itself for ever.
    if (choice.algorithm->is_hierarchical() && shape.is_part() && !choice.algorithm->has_its_levels_in(shape)) {
      throw InputError("library {}: {} chooses {} inside a two-level algorithm; guard it with 'if: two_levels'", name_,
                       traits(shape.collective).name, choice.algorithm->name);
    }
    return choice;
  }
  if (is_nccl()) {
    if (!shape.is_on_gpus()) throw InputError("{} runs only on simulated GPUs; name an MPI library", name_);
    if (covers(shape.collective)) return nccl::cheapest(shape);
    throw InputError(
        "NCCL has no {}. It has allreduce, allgather, reduce_scatter, bcast, reduce, alltoall and sendrecv",
        traits(shape.collective).name);
  }
  if (traits(shape.collective).pattern) return {.algorithm = algorithms_for(shape.collective).front()};
  throw InputError("library {} has no rules for {}. Add them, or 'based_on: {}', or name an --algorithm", name_,
                   traits(shape.collective).name, default_library);
}

std::vector<std::string> shipped_mpi_libraries(const Installation& installation) {
  std::vector<std::string> names = installation.libraries().names();
  std::erase_if(names, [](const std::string& name) { return name.starts_with(default_gpu_library); });
  return names;
}

}  // namespace collsim
