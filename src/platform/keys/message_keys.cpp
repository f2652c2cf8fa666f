// The rows of the table of keys for the section `messages`.

#include "core/quantity.hpp"
#include "platform/keys/key_table.hpp"

namespace collsim::key_table {
namespace {

/// Those that `by_size` can change too, named without their section.
Keys cost_keys(Transport Platform::* transport) {
  const auto in = [=](const auto& format, auto member) {
    return as::field(format, transport, &Transport::smallest, member);
  };
  const bool is_network = transport == &Platform::inter_node;
  const Affects affects = is_network ? Affects::Network : Affects::SharedNodes;
  const auto on_network = [=](const Fitting& fitting) { return is_network ? std::optional(fitting) : std::nullopt; };
  // InfiniBand's own headers and an MPI library's come to about 64 bytes.
  const Fitting header{
      .affects = affects, .prior_spread = 1.5, .usual = [](const Platform& /*platform*/) { return 64.0; }};
  return {{.name = "send_overhead",
           .field = in(as::time(), &SizeClass::send_overhead),
           .help = "the time per message for which the sender is busy",
           .fitting = fitted_time(affects)},
          {.name = "receive_overhead",
           .field = in(as::time(), &SizeClass::receive_overhead),
           .help = "the time per message for which the receiver is busy",
           .fitting = fitted_time(affects)},
          {.name = "latency",
           .field = in(as::time(), &SizeClass::latency),
           .help = "the latency of a message, excluding overheads, switches and cables",
           .is_required = true,
           .fitting = fitted_time(affects)},
          {.name = "handshake",
           .field = in(as::time(), &SizeClass::handshake),
           .help = "the extra time of the rendezvous protocol",
           .fitting = fitted_time(affects)},
          {.name = "eager_copy_in",
           .field = in(as::rate(), &SizeClass::eager_copy_in),
           .help = "the bandwidth of the sender's copy of an eager message",
           .fitting = fitted_rate(affects, 2e10)},
          {.name = "eager_copy_out",
           .field = in(as::rate(), &SizeClass::eager_copy_out),
           .help = "the bandwidth of the receiver's copy of an eager message",
           .fitting = on_network(fitted_rate(affects, 2e10))},
          {.name = "efficiency",
           .field = in(as::share(least_efficiency), &SizeClass::efficiency),
           .help = "the share of a message's bandwidth that carries payload"},
          {.name = "header",
           .field = in(as::size(), &SizeClass::header),
           .help = "the extra bytes that each message puts on a link. It limits the message rate: 200 B on 6 GB/s "
                   "allow 30 million per second. A single message is not slowed as long as the header's transfer time "
                   "is below the latency",
           .fitting = on_network(header)}};
}

/// Each entry of `by_size` has the cost keys that differ from the sizes below. They are read and written by the same
/// rows as those of the smallest messages, through a scratch platform.
PlatformKey::Field by_size_field(Transport Platform::* transport) {
  const Keys costs = cost_keys(transport);
  const auto read = [=](const Setting& list, Platform& platform) {
    std::vector<std::string> known = names_of(costs);
    known.emplace_back("from");
    Platform scratch;
    SizeClass& current = (scratch.*transport).smallest = (platform.*transport).smallest;
    for (const Setting* entry : list.items()) {
      entry->allow_keys(known);
      const Bytes from = entry->at("from").as(parse_size);
      if (from <= current.from) entry->at("from").fail("sizes must ascend, starting above 0");
      current.from = from;
      for (const PlatformKey& key : costs) {
        if (const Setting* value = entry->find(key.name)) key.field.read(*value, scratch);
      }
      (platform.*transport).by_size.push_back(current);
    }
  };
  const auto write = [=](const Platform& platform) -> std::optional<Setting> {
    if ((platform.*transport).by_size.empty()) return std::nullopt;
    Setting list{.kind = Setting::Kind::List};
    Platform below;
    (below.*transport).smallest = (platform.*transport).smallest;
    for (const SizeClass& larger : (platform.*transport).by_size) {
      Platform above;
      (above.*transport).smallest = larger;
      Setting& entry = list.children.emplace_back();
      entry.put("from", format_size_tightly(larger.from));
      for (const PlatformKey& key : costs) {
        if (key.field.number(above) != key.field.number(below))
          entry.assign(key.name, key.field.write(above).value_or(Setting()));
      }
      below = above;
    }
    return list;
  };
  return {.kind = "list", .read = read, .write = write};
}

Keys transport_keys(std::string_view section, Transport Platform::* transport) {
  Keys keys = cost_keys(transport);
  if (transport == &Platform::inter_node) {
    keys.push_back({.name = "lone_send_overhead",
                    .field = as::field(as::time(), transport, &Transport::lone_send_overhead),
                    .help = "the extra overhead of a send that does not directly follow a non-blocking send. The "
                            "messages of a stream share that work",
                    .fitting = fitted_time(Affects::Network)});
  }
  keys.push_back({.name = "by_size",
                  .field = by_size_field(transport),
                  .help = "overrides of the keys above, each applying `from` a message size upward",
                  .if_absent = "none"});
  keys.push_back({.name = "eager_below",
                  .field = as::field(as::size(), transport, &Transport::eager_below),
                  .help = "smaller messages are sent eagerly",
                  .if_absent = "the library's"});
  for (PlatformKey& key : keys) key.name = fmt::format("messages.{}.{}", section, key.name);
  return keys;
}

}  // namespace

Keys message_keys() {
  Keys all{{.name = "messages.one_at_a_time",
            .field = as::field(as::yes_or_no(), &Platform::one_at_a_time),
            .help = "Hockney's rule, as on `ideal`: every send is synchronous, and a rank sends one message "
                    "at a time and receives one at a time, in the order of its steps"},
           {.name = "messages.in_order",
            .field = as::field(as::yes_or_no(), &Platform::in_order),
            .help = "messages from one rank to another flow one after the other, instead of sharing their links"},
           {.name = "messages.copies_in_turn",
            .field = as::field(as::yes_or_no(), &Platform::copies_in_turn),
            .help = "a receiver copies one eager message after the other, so its copy overlaps the arrival of a "
                    "message's fragments only while it waits for that message. With `no`, they always overlap"},
           {.name = "messages.progress",
            .field = as::field(as::one_of<MessageProgress>({"in-calls", "background"}, "kind of progress"),
                               &Platform::progress),
            .help = "whether a [non-blocking collective](model.md#non-blocking-collectives) progresses only inside MPI "
                    "calls, as in most libraries, or all the time, as with a progress thread or offload"},
           {.name = "messages.library_transport",
            .field = as::field(as::yes_or_no(), &Platform::uses_library_transport),
            .help = "use the library's [transport](libraries.md#transports). Otherwise only its `eager_below` counts"},
           {.name = "messages.poll_latency",
            .field = as::field(as::time(), &Platform::poll_latency),
            .help = "the latency that each additional rank on a node adds to every message, since a receiver polls a "
                    "queue for each, up to the library's `polled_peers`",
            .fitting = fitted_time(Affects::SharedNodes, 1e-9)},
           {.name = "messages.call_overhead",
            .field = as::field(as::time(), &Platform::call_overhead),
            .help = "the overhead per call of a collective that has data or is a barrier",
            .fitting = fitted_time(Affects::All)},
           {.name = "messages.match_overhead",
            .field = as::field(as::time(), &Platform::match_overhead),
            .help = "the time per posted receive that is skipped while matching a message. How many are skipped "
                    "depends on the library's transport"}};
  for (const Keys& some :
       {transport_keys("inter_node", &Platform::inter_node), transport_keys("intra_node", &Platform::intra_node)})
    append(all, some);
  return all;
}

}  // namespace collsim::key_table
