#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/line_reader.hpp"

// A site's fabric as its tools describe it, on the way to a platform file.
namespace collsim {

struct SurveyedDevice {
  std::string name;
  bool is_switch = false;
};

struct SurveyedPort {
  /// A GUID in hex, or a name.
  std::string device;
  int number = 0;

  auto operator<=>(const SurveyedPort&) const = default;
};

struct SurveyedCable {
  SurveyedPort far_end;
  /// Such as `4xFDR`; empty if the file does not say.
  std::string link;
  /// Of the near end, if that is an adapter.
  int lid = 0;
};

struct Survey {
  std::map<std::string, SurveyedDevice> devices;
  /// From each connected port, so every cable is there twice.
  std::map<SurveyedPort, SurveyedCable> cables;
  /// What had to be assumed or left out.
  std::vector<std::string> notes;
};

/// For each switch, the port that leads to each LID.
using SurveyedTables = std::map<std::string, std::map<int, int>>;

// Each of these throws InputError with the file and line.

/// Takes a line of ibnetdiscover's usual output, or of its `-p` list of ports. Others are passed over.
class IbnetdiscoverReader {
 public:
  explicit IbnetdiscoverReader(Survey& survey) : survey_(survey) {}
  void read(std::string_view line);

 private:
  void read_port(std::string_view line);
  void read_port_list_line(std::string_view line);

  Survey& survey_;
  std::string device_;
};

/// Takes the lines of Slurm's topology.conf, which has no cables. `finish` invents them: `uplinks_a_node` for each node
/// beneath a switch, divided among the switches above it.
class SlurmTopologyReader {
 public:
  void read(std::string_view line);
  [[nodiscard]] bool found_any() const { return !switches_.empty(); }
  void finish(Survey& survey, double uplinks_a_node) const;

 private:
  struct Switch {
    std::vector<std::string> nodes;
    std::vector<std::string> switches;
  };

  std::map<std::string, Switch> switches_;
  std::size_t listed_ = 0;
};

/// `opensm-lfts.dump`, or the output of `dump_fts`.
[[nodiscard]] SurveyedTables read_forwarding_tables(const std::string& path);

/// A GUID as the key of a device: 16 hex digits, without `0x`, `S-` or `H-`.
[[nodiscard]] std::string guid_key(std::string_view text);

}  // namespace collsim
