#include "collectives/library_transport.hpp"

#include <fmt/core.h>

#include "core/quantity.hpp"
#include "platform/placement/placement.hpp"

namespace collsim {
namespace {

constexpr int most_rails = 16;

Protocols read_protocols(const Setting& library, std::string_view where) {
  Protocols protocols{.eager_below = library.at("eager_below").at(where).as(parse_size)};
  const Setting* section = library.find_dotted(fmt::format("transport.{}", where));
  if (section == nullptr) return protocols;
  std::vector<std::string> known{"blocking_eager_below", "inline_below", "zero_copy_from", "match_queues"};
  if (where == "inter_node") {
    known.insert(known.end(), {"fragment", "rails", "split_from"});
  } else {
    known.emplace_back("single_copy");
  }
  section->allow_keys(known);
  section->read("blocking_eager_below", protocols.blocking_eager_below, parse_size);
  section->read("inline_below", protocols.inline_below, parse_size);
  section->read("zero_copy_from", protocols.zero_copy_from, parse_size);
  section->read("match_queues", protocols.match_queues,
                [](std::string_view text) { return parse_count(text, 0, max_ranks); });
  section->read("fragment", protocols.fragment, parse_size);
  section->read("rails", protocols.rails, [](std::string_view text) { return parse_count(text, 1, most_rails); });
  section->read("split_from", protocols.split_from, parse_size);
  section->read("single_copy", protocols.single_copy, parse_switch);
  return protocols;
}

}  // namespace

LibraryTransport read_transport(const Setting& library) {
  library.at("eager_below").allow_keys({"intra_node", "inter_node"});
  if (const Setting* transport = library.find("transport")) transport->allow_keys({"intra_node", "inter_node"});
  return {.intra_node = read_protocols(library, "intra_node"), .inter_node = read_protocols(library, "inter_node")};
}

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

}  // namespace collsim
