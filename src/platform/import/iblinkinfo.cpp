#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "platform/import/survey.hpp"

namespace collsim {
namespace {

/// `4X 25.78125 Gbps Active/ LinkUp` is `4xEDR`.
std::string link_of_state(std::string_view state) {
  constexpr std::array<std::pair<double, std::string_view>, 8> lane_speeds{{{2.5, "SDR"},
                                                                            {5, "DDR"},
                                                                            {10, "QDR"},
                                                                            {14.0625, "FDR"},
                                                                            {25.78125, "EDR"},
                                                                            {53.125, "HDR"},
                                                                            {106.25, "NDR"},
                                                                            {212.5, "XDR"}}};
  const std::vector<std::string_view> words = split_words(state);
  const auto speed = std::ranges::find(lane_speeds, words.size() > 1 ? to_real(words[1]).value_or(0) : 0,
                                       &std::pair<double, std::string_view>::first);
  if (speed == lane_speeds.end() || !words[0].ends_with('X')) {
    throw InputError(
        "{} is not a width and a lane speed that collsim knows, such as '4X 25.78125 Gbps'. An old iblinkinfo cannot "
        "name newer speeds",
        quote(trim(state)));
  }
  return fmt::format("{}x{}", parse_count(words[0].substr(0, words[0].size() - 1), 1, 12),
                     contains(state, "FDR10") ? "FDR10" : speed->second);
}

/// The two numbers before the bracket that `side` ends with.
std::pair<int, int> lid_and_port(std::string_view side) {
  const std::vector<std::string_view> words = split_words(side.substr(0, side.rfind('[')));
  if (words.size() < 2 || !contains(side, "[")) throw InputError("the line is cut off, or not iblinkinfo's");
  return {parse_count(words[words.size() - 2], 0, 65535), parse_count(words.back(), 0, 65535)};
}

std::string first_to_last_quote(std::string_view side) {
  const std::size_t open = side.find('"');
  if (open == side.rfind('"')) throw InputError("the line is cut off, or not iblinkinfo's");
  return std::string(trim(side.substr(open + 1, side.rfind('"') - open - 1)));
}

}  // namespace

/// A switch's ports share its GUID, and each port of an adapter has its own.
std::string IblinkinfoReader::read_device(std::string_view near_side) {
  const bool has_guid = near_side.starts_with("0x");
  std::string guid = has_guid ? guid_key(split_words(near_side).front()) : heading_guid_;
  if (has_guid && contains(near_side, "\"")) {
    // With -l there are no headings, so a switch shows by having a second port.
    const auto [known, is_new] = devices_.try_emplace(guid, SurveyedDevice{first_to_last_quote(near_side)});
    known->second.is_switch = !is_new;
  } else if (heading_ && !guid.empty()) {
    devices_[guid] = *heading_;
  } else {
    throw InputError("this port follows no 'Switch:' or 'CA:' line, so its device is not known. Is the start cut off?");
  }
  return guid;
}

/// `Switch: 0x0010 leaf:`, `CA: node1 HCA-1:`, or a port: `7  1[  ] ==( 4X 25.78125 Gbps Active/ LinkUp)==>  2  1[  ]
/// "node1 HCA-1" ( )`
void IblinkinfoReader::read(std::string_view line) {
  const std::size_t open = line.find("==(");
  if (open == std::string_view::npos) {
    const std::vector<std::string_view> words = split_words(line);
    const bool is_switch =
        words.size() > 1 && (words[0] == "Switch:" || words[0] == "Switch") && words[1].starts_with("0x");
    if (!line.ends_with(':') || !(is_switch || words[0] == "CA:" || words[0] == "Router:")) return;
    heading_guid_ = is_switch ? guid_key(words[1]) : "";
    heading_ = {std::string(trim({std::min(words[is_switch ? 1 : 0].end(), line.end() - 1), line.end() - 1})),
                is_switch, words[0] == "Router:"};
    return;
  }
  const std::size_t close = line.find("==>", open);
  if (close == std::string_view::npos) throw InputError("the line is cut off");
  const std::string device = read_device(line.substr(0, open));
  const std::string_view state = line.substr(open + 3, close - open - 3);
  if (contains(state, "Down/")) return;
  if (!contains(state, "Active/")) {
    ++inactive_ports_;
    return;
  }
  const std::string_view far_side = line.substr(close + 3);
  const auto [lid, port] = lid_and_port(line.substr(0, open));
  if (contains(far_side, "Port not available")) {
    unanswered_.push_back(fmt::format("port {} of {}", port, printable(devices_.at(device).name)));
    return;
  }
  const auto [far_lid, far_port] = lid_and_port(far_side.substr(0, far_side.find('"')));
  links_.push_back({{device, port}, lid, link_of_state(state), far_lid, far_port, first_to_last_quote(far_side)});
}

void IblinkinfoReader::finish(Survey& survey) const {
  survey.devices.insert(devices_.begin(), devices_.end());
  std::map<int, std::string> by_lid;
  for (const Link& link : links_) {
    if (by_lid.try_emplace(link.lid, link.near_end.device).first->second != link.near_end.device)
      throw InputError("two devices have LID {}. Does the file hold more than one subnet?", link.lid);
  }
  // Older versions, and --switches-only, describe an adapter only at the switch's port.
  const bool lists_adapters = std::ranges::any_of(devices_, [](const auto& entry) { return !entry.second.is_switch; });
  std::set<int> adapters_implied;
  for (const Link& link : links_) {
    const bool is_listed = by_lid.contains(link.far_lid);
    if (!is_listed && (lists_adapters || link.far_port > 2 || !adapters_implied.insert(link.far_lid).second)) {
      throw InputError("port {} of {} leads to {}, which the file does not describe. Is it cut off?",
                       link.near_end.number, quote(devices_.at(link.near_end.device).name), quote(link.far_name));
    }
    const SurveyedPort far_end{is_listed ? by_lid.at(link.far_lid) : fmt::format("lid{}", link.far_lid), link.far_port};
    survey.cables[link.near_end] = {.far_end = far_end, .link = link.link, .lid = link.lid};
    if (is_listed) continue;
    survey.devices[far_end.device] = {link.far_name};
    survey.cables[far_end] = {.far_end = link.near_end, .link = link.link, .lid = link.far_lid};
  }
  if (!adapters_implied.empty())
    survey.notes.emplace_back(
        "The file lists only switches, so every other device on their ports is taken to be an adapter.");
  if (!unanswered_.empty()) {
    constexpr std::size_t most_named = 20;
    survey.notes.push_back(fmt::format("Left out: {} whose peer did not answer, so it may be hung or failing: {}.",
                                       counted(std::ssize(unanswered_), "active port"),
                                       first_few(unanswered_, most_named, "; ")));
  }
  if (inactive_ports_ > 0)
    survey.notes.push_back(
        fmt::format("Left out: {} with a link that is up, but not active.", counted(inactive_ports_, "port")));
}

}  // namespace collsim
