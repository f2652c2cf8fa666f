#include "measurements/nccl/device_list.hpp"

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "measurements/columns/cells.hpp"
#include "platform/placement/placement.hpp"

namespace collsim {

void DeviceList::read(std::string_view text) {
  const std::vector<std::string_view> words = split_words(text);
  const auto number = [&](std::string_view label, int limit) {
    return static_cast<int>(std::clamp<std::int64_t>(to_integer(next_word(label, words)).value_or(0), 0, limit - 1));
  };
  const int rank =
      to_integer(next_word("Rank", words)) ? number("Rank", max_ranks) : static_cast<int>(by_rank_.size()) % max_ranks;
  by_rank_[rank] = {.group = number("Group", max_ranks),
                    .host = printable(next_word("on", words)),
                    .number = number("device", max_gpus)};
  if (const std::size_t bus = text.find(']'); bus != std::string_view::npos)
    name_ = printable(trim(text.substr(bus + 1, 60)));
}

int DeviceList::groups() const {
  std::set<int> groups;
  int highest = 0;
  for (const auto& [rank, device] : by_rank_) {
    groups.insert(device.group);
    highest = std::max(highest, device.group);
  }
  return has_no_gaps() ? std::max(1, static_cast<int>(groups.size())) : highest + 1;
}

int DeviceList::ranks() const {
  if (by_rank_.empty()) return 0;
  if (!has_no_gaps()) return std::max(1, (by_rank_.rbegin()->first + 1) / groups());
  return static_cast<int>(
      std::ranges::count(by_rank_, by_rank_.begin()->second.group,
                         [](const std::pair<const int, Device>& entry) { return entry.second.group; }));
}

bool DeviceList::has_no_gaps() const {
  return by_rank_.empty() || by_rank_.rbegin()->first + 1 == std::ssize(by_rank_);
}

std::optional<int> DeviceList::ranks_per_node_of_trimmed(std::optional<int> ranks) const {
  std::map<std::string, int> listed;
  std::optional<int> most;
  for (const auto& [rank, device] : by_rank_) {
    const int count = ++listed[device.host];
    const auto next = by_rank_.find(rank + 1);
    // Where each process sees one GPU, all are device 0, and only a host that is listed whole tells.
    const bool is_last = next != by_rank_.end() ? next->second.host != device.host : rank + 1 == ranks;
    if (is_last && (device.number > 0 || count == rank + 1))
      most = std::max({most.value_or(0), count, device.number + 1});
  }
  return most;
}

void DeviceList::place(RunInfo& run, std::optional<int> ranks) const {
  if (by_rank_.empty()) return;
  run.gpus.device_name = name_;
  run.named_hosts.clear();
  std::map<std::string, NodeId> node_of;
  std::vector<int> ranks_on;
  for (const auto& [rank, device] : by_rank_) {
    run.gpus.devices = std::max(run.gpus.devices, device.number + 1);
    if (device.group != by_rank_.begin()->second.group) continue;
    const auto [known, is_new] = node_of.try_emplace(device.host, static_cast<NodeId>(node_of.size()));
    if (is_new) run.named_hosts.push_back(device.host);
    ranks_on.resize(node_of.size());
    ++ranks_on[index(known->second)];
    run.gpus.nodes.push_back(known->second);
  }
  if (std::ssize(run.gpus.nodes) == ranks || groups() > 1) {
    run.ranks_per_node = std::ranges::max(ranks_on);
    return;
  }
  if (!run.ranks_per_node) run.ranks_per_node = ranks_per_node_of_trimmed(ranks);
  // The rest of a node's GPUs may have been cut off.
  run.gpus.devices = run.ranks_per_node.value_or(0);
}

}  // namespace collsim
