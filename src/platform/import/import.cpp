#include "platform/import/import.hpp"

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <charconv>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "platform/import/slurm_files.hpp"
#include "platform/import/survey.hpp"
#include "platform/keys/keys.hpp"
#include "platform/placement/host_list.hpp"
#include "platform/platform_file.hpp"

namespace collsim {
namespace {

Survey read_survey(const Platform& start, const std::string& file) {
  Survey survey;
  IbnetdiscoverReader ibnetdiscover(survey);
  IblinkinfoReader iblinkinfo;
  SlurmFileReader slurm(survey);
  LineReader lines(file);
  while (const std::optional<std::string_view> line = lines.next()) {
    try {
      ibnetdiscover.read(trim(*line));
      iblinkinfo.read(trim(*line));
    } catch (const InputError& error) {
      lines.fail("{}", error.what());
    }
    slurm.read(*line, lines);
  }
  survey.has_real_ports = !slurm.has_topology();
  const PortSplit ports = start.fabric.split_at(0);
  try {
    iblinkinfo.finish(survey);
    if (slurm.has_topology()) slurm.cable(static_cast<double>(ports.up) / ports.down);
  } catch (const InputError& error) {
    throw InputError("{}: {}", file, error.what());
  }
  if (survey.cables.empty()) {
    throw InputError(
        "{}: no fabric found. Give the output of ibnetdiscover or iblinkinfo, or Slurm's topology.conf or "
        "topology.yaml",
        file);
  }
  for (const auto& [port, cable] : survey.cables) {
    if (!survey.cables.contains(cable.far_end)) {
      throw InputError("{}: port {} of {} leads to {}, which the file does not describe. Is it cut off?", file,
                       port.number, quote(survey.devices[port.device].name), quote(cable.far_end.device));
    }
  }
  return survey;
}

/// For each switch, the port that leads to each LID.
using SurveyedTables = std::map<std::string, std::map<int, int>>;

/// `opensm-lfts.dump`, or the output of `dump_fts`.
SurveyedTables read_forwarding_tables(const std::string& path) {
  SurveyedTables tables;
  std::map<int, int>* table = nullptr;
  LineReader lines(path);
  while (const std::optional<std::string_view> line = lines.next()) {
    const std::vector<std::string_view> words = split_words(*line);
    if (words.size() < 2) continue;
    if (words[0] == "Unicast" || words[0] == "Multicast") {
      const auto guid = std::ranges::find(words, "guid");
      table = words[0] == "Unicast" && words.end() - guid > 1 ? &tables[guid_key(*(guid + 1))] : nullptr;
    } else if (table != nullptr && words[0].starts_with("0x")) {
      // The LID is in hex, and the port in decimal with leading zeros.
      int lid = 0;
      const std::int64_t port = to_integer(words[1]).value_or(-1);
      if (std::from_chars(words[0].begin() + 2, words[0].end(), lid, 16).ptr != words[0].end() || port < 0 ||
          port > 255) {
        lines.fail("expected a LID and a port, as in '0x0001 005'");
      }
      (*table)[lid] = static_cast<int>(port);
    }
  }
  if (tables.empty())
    throw InputError("{}: no forwarding table found. Give opensm-lfts.dump, or the output of dump_fts", path);
  return tables;
}

/// An adapter's description is its host's name and the device, unless nobody has set it and it still names the product.
std::optional<std::string> host_in(std::string_view description) {
  const std::vector<std::string_view> words = split_words(description);
  if (words.empty() || words.size() > 2 || words[0].starts_with("localhost") || contains(description, "ConnectX"))
    return std::nullopt;
  // With no host name before it, the device's own name is left.
  for (const std::string_view device : {"HCA-", "mlx4_", "mlx5_", "hfi1_"}) {
    if (words[0].starts_with(device)) return std::nullopt;
  }
  return std::string(words[0]);
}

/// Whether a part of the name is one that sites give to login, management or storage nodes.
bool is_named_for_service(const std::string& host) {
  static const std::set<std::string_view> words{"admin",  "adm",      "login",   "head",   "headnode", "master", "mgmt",
                                                "mgt",    "frontend", "gateway", "gw",     "ufm",      "opensm", "mds",
                                                "mgs",    "oss",      "lnet",    "lustre", "gpfs",     "nsd",    "nfs",
                                                "beegfs", "weka",     "storage", "dtn",    "service",  "svc"};
  const std::string name = lower_case(without_domain(host));
  std::vector<std::string> parts;
  boost::split(parts, name, boost::is_any_of("0123456789-_"));
  return std::ranges::any_of(parts, [](std::string_view part) { return words.contains(part); });
}

/// If most hosts have such a name, it is only the cluster's.
void set_service_hosts(Platform& platform, std::vector<std::string>& notes) {
  constexpr std::size_t most_named = 12;
  std::vector<std::string> names = filtered(platform.fabric.hosts, is_named_for_service);
  platform.placement.service_hosts.clear();
  if (names.empty() || 2 * names.size() > platform.fabric.hosts.size()) return;
  for (const std::string& name : names) platform.placement.service_hosts.push_back({name});
  notes.push_back(fmt::format(
      "Jobs are kept off {}, which look like service nodes. To choose otherwise, edit placement.service_hosts.",
      first_few(names, most_named)));
}

/// The file gives the wiring. Only Slurm's leaves the uplinks open.
void refuse_keys_of_wiring(const Platform& imported, const Survey& survey) {
  for (const Override& change : imported.overrides) {
    if (!survey.has_real_ports && (change.key == "fabric.oversubscription" || change.key == "fabric.radix")) continue;
    const auto key = std::ranges::find(platform_keys(), change.key, &PlatformKey::name);
    if (change.key == "fabric.topology" || (key != platform_keys().end() && !key->applies_to(imported)))
      change.value.fail("the imported file decides this, so it cannot be set");
  }
}

/// Makes an imported fabric from a survey.
class FabricBuilder {
 public:
  FabricBuilder(Survey& survey, std::string default_link) : survey_(survey), link_(std::move(default_link)) {
    name_devices();
    collect_cables();
  }

  void fill(FabricSpec& fabric) const {
    fabric.topology = Topology::Imported;
    fabric.link = LinkType(link_);
    fabric.switches = switches_;
    fabric.hosts = hosts_;
    fabric.cables.clear();
    fabric.ports.clear();
    fabric.tables.clear();
    for (const SurveyedPort& port : ports_) {
      const SurveyedCable& cable = survey_.cables.at(port);
      fabric.cables.push_back({.from = names_.at(port.device), .to = names_.at(cable.far_end.device)});
      if (!cable.link.empty() && LinkType(cable.link).rate() != fabric.link.rate())
        fabric.cables.back().link = LinkType(cable.link);
      if (survey_.has_real_ports) fabric.ports.push_back({port.number, cable.far_end.number});
    }
  }

  [[nodiscard]] ListedTables tables(const SurveyedTables& tables, const std::string& file) const {
    std::map<SurveyedPort, std::size_t> numbers;
    for (std::size_t number = adapters_; number < ports_.size(); ++number)
      numbers[ports_[number]] = numbers[survey_.cables.at(ports_[number]).far_end] = number;
    ListedTables section;
    for (const auto& [key, device] : survey_.devices) {
      if (!device.is_switch) continue;
      if (!tables.contains(key))
        throw InputError("{}: there is no table for switch {}. Are both files of the same fabric?", file,
                         quote(names_.at(key)));
      std::vector<std::optional<int>>& entries = section[names_.at(key)];
      for (std::size_t adapter = 0; adapter < adapters_; ++adapter) {
        const auto port = tables.at(key).find(survey_.cables.at(ports_[adapter]).lid);
        const bool leaves = port != tables.at(key).end() && numbers.contains({key, port->second});
        entries.push_back(leaves ? std::optional(static_cast<int>(numbers.at({key, port->second}))) : std::nullopt);
      }
    }
    return section;
  }

 private:
  void name_devices() {
    std::map<std::string, int> uses;
    for (const auto& [key, device] : survey_.devices)
      ++uses[device.is_switch ? device.name : host_in(device.name).value_or("")];
    std::set<std::string> hosts;
    int unnamed = 0;
    int aggregators = 0;
    for (const auto& [key, device] : survey_.devices) {
      if (contains(device.name, "Aggregation Node")) {
        ++aggregators;
      } else if (device.is_router) {
        survey_.notes.push_back(fmt::format("Left out: {}, which is a router.", quote(device.name)));
      } else if (device.is_switch) {
        switches_.push_back(
            names_[key] = printable(
                trim(uses[device.name] == 1 && !trim(device.name).empty() ? device.name : device.name + " S-" + key)));
      } else if (const auto cable = survey_.cables.lower_bound({.device = key});
                 cable == survey_.cables.end() || cable->first.device != key) {
        survey_.notes.push_back(fmt::format("Left out: {}, which has no active link.", quote(device.name)));
      } else {
        unnamed += host_in(device.name) ? 0 : 1;
        hosts.insert(names_[key] = printable(host_in(device.name).value_or("H-" + key)));
      }
    }
    hosts_.assign(hosts.begin(), hosts.end());
    std::ranges::sort(hosts_, is_naturally_before);
    std::ranges::sort(switches_, is_naturally_before);
    if (unnamed > 0)
      survey_.notes.push_back(
          fmt::format("{} with no host name were each taken as a node, named by GUID.", counted(unnamed, "adapter")));
    if (aggregators > 0)
      survey_.notes.push_back(
          fmt::format("{} are parts of switches, and were left out.", counted(aggregators, "SHARP aggregation node")));
  }

  /// Those of adapters first, in the order of their hosts.
  void collect_cables() {
    std::vector<SurveyedPort> between_switches;
    std::map<std::string, int> links;
    for (const auto& [port, cable] : survey_.cables) {
      if (!names_.contains(port.device) || !names_.contains(cable.far_end.device) ||
          port.device == cable.far_end.device)
        continue;
      const bool from_switch = survey_.devices[port.device].is_switch;
      if (!survey_.devices[cable.far_end.device].is_switch || (from_switch && cable.far_end < port)) continue;
      (from_switch ? between_switches : ports_).push_back(port);
      ++links[cable.link];
    }
    std::ranges::stable_sort(ports_, is_naturally_before,
                             [this](const SurveyedPort& port) { return names_.at(port.device); });
    adapters_ = ports_.size();
    append(ports_, between_switches);
    links.erase("");
    if (links.empty()) return;
    const auto commonness = [](const std::pair<const std::string, int>& entry) {
      return std::pair(entry.second, LinkType(entry.first).rate());
    };
    link_ = std::ranges::max_element(links, {}, commonness)->first;
    for (const auto& [link, count] : links) {
      if (LinkType(link).rate() < LinkType(link_).rate()) note_slow_cables(link, count);
    }
  }

  /// As an administrator would look for it.
  [[nodiscard]] std::string name_of_end(const SurveyedPort& port) const {
    const std::string& name = names_.at(port.device);
    return survey_.devices.at(port.device).is_switch ? fmt::format("port {} of switch {}", port.number, name) : name;
  }

  void note_slow_cables(const std::string& link, int count) {
    constexpr std::size_t most_named = 50;
    std::vector<std::string> named;
    for (const SurveyedPort& port : ports_) {
      const SurveyedCable& cable = survey_.cables.at(port);
      if (cable.link == link && named.size() < most_named)
        named.push_back(fmt::format("{} to {}", name_of_end(port), name_of_end(cable.far_end)));
    }
    if (count > std::ssize(named))
      named.push_back(fmt::format("and {} more, which --format csv lists", count - std::ssize(named)));
    survey_.notes.push_back(fmt::format("Slower than the usual {}: {} at {}: {}.", link_, counted(count, "cable"), link,
                                        join(named, "; ")));
  }

  Survey& survey_;
  std::string link_;
  std::map<std::string, std::string> names_;
  std::vector<std::string> switches_;
  std::vector<std::string> hosts_;
  std::vector<SurveyedPort> ports_;
  std::size_t adapters_ = 0;
};

}  // namespace

ImportedPlatform import_fabric(const Platform& start, const std::string& file,
                               const std::optional<std::string>& tables_file) {
  Survey survey = read_survey(start, file);
  const FabricBuilder builder(survey, start.fabric.link.name());
  Platform platform = start;
  platform.name = printable(std::filesystem::path(file).stem().string());
  platform.description = fmt::format("An imported fabric, with the nodes and message costs of {}", start.name);
  builder.fill(platform.fabric);
  refuse_keys_of_wiring(platform, survey);
  if (!start.origins.has("placement.service_hosts")) set_service_hosts(platform, survey.notes);
  if (tables_file) platform.fabric.tables = builder.tables(read_forwarding_tables(*tables_file), *tables_file);
  // Reading it back checks the lists as those of any file are.
  platform = flag_setting(file, file).as([&](std::string_view /*name*/) { return with_overrides(platform, {}); });
  survey.notes.push_back(
      fmt::format("Nodes, latencies and message costs are those of {}; --platform picks another.", start.name));
  return {.platform = std::move(platform), .notes = survey.notes, .files = survey.included};
}

}  // namespace collsim
