#include "measurements/log/clue_log.hpp"

#include <utility>

#include "core/text.hpp"
#include "measurements/log/named_hosts.hpp"

namespace collsim {
namespace {

constexpr std::size_t longest_clue = 4000;
constexpr std::size_t longest_pair_caption = 120;
constexpr double highest_port_gigabits = 1e4;

/// The word after the mark, or nothing.
std::string_view word_after(std::string_view mark, std::string_view line) {
  const std::size_t found = line.find(mark);
  if (found == std::string_view::npos) return {};
  line.remove_prefix(found + mark.size());
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t:\"'")));
  return line.substr(0, line.find_first_of(" \t\"';"));
}

std::string provider_in(std::string_view line) {
  for (const std::string_view mark :
       {"libfabric provider", "FI_PROVIDER=", "I_MPI_OFI_PROVIDER=", "Selected Provider is", "Selected provider is",
        "--mca mtl ", "-mca mtl_ofi_provider_include "}) {
    const std::string_view name = word_after(mark, line);
    if (!name.empty()) return printable(lower_case(name.substr(0, std::min<std::size_t>(20, name.find(',')))));
  }
  // HPE's MPICH is for Slingshot from its version 8.
  const std::int64_t cray = to_integer(split(word_after("CRAY MPICH version", line), '.').front()).value_or(0);
  return cray >= 8 ? "cxi" : "";
}

}  // namespace

void ClueLog::read_network(std::string_view line) {
  if (std::string provider = provider_in(line); !provider.empty()) now_.provider = std::move(provider);
  const double gigabits = line.starts_with("Rate:") ? to_real(word_after("Rate:", line)).value_or(0) : 0;
  if (gigabits > 0 && gigabits < highest_port_gigabits)
    now_.port_rate = std::max(now_.port_rate.value_or(Rate(0)), Rate(gigabits * 1e9 / 8));
  // A node with InfiniBand often has an Ethernet port as well, and only perftest says which one it used.
  if (const std::string_view layer = word_after("Link layer", line); !layer.empty())
    now_.is_ethernet = now_.is_ethernet.value_or(true) && layer == "Ethernet";
  if (const std::string_view type = word_after("Link type", line); !type.empty()) now_.is_ethernet = type == "Ethernet";
  if (contains(line, "NET/IB : Using [")) now_.is_ethernet = contains(line, "/RoCE") && !contains(line, ":1/IB");
}

void ClueLog::read(std::string_view line, std::int64_t number, Place place) {
  if (line.size() > longest_clue) return;
  const std::vector<std::string> hosts = place == Place::Caption && line.size() <= longest_pair_caption
                                             ? hosts_in_caption(line)
                                             : std::vector<std::string>();
  if ((place == Place::Command || !hosts.empty()) && std::exchange(follows_row_, false)) {
    now_.hosts.clear();
    now_.adapters = exported_adapters_;
  }
  std::vector<std::string> adapters;
  if (!hosts.empty()) {
    now_.hosts = hosts;
    adapters = adapters_in(line);
  }
  for (const std::string_view mark : {"UCX_NET_DEVICES=", "NCCL_IB_HCA=", "Device   ", "Device :", "Device\t"}) {
    // NCCL's ^ names those to leave out.
    if (const std::string_view list = word_after(mark, line); !list.empty() && !contains(list, "^"))
      adapters = adapters_in(list);
  }
  if (contains(line, "NET/IB : Using [")) adapters = adapters_in(line);
  if (!adapters.empty()) now_.adapters = adapters;
  if (!adapters.empty() && contains(line, "export ")) exported_adapters_ = adapters;
  read_network(line);
  if (now_ != since_.rbegin()->second) since_[number] = now_;
}

Clues ClueLog::at(std::int64_t line) const { return std::prev(since_.upper_bound(line))->second; }

}  // namespace collsim
