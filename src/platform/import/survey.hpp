#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/line_reader.hpp"

// A site's fabric as its tools describe it, on the way to a platform file.
namespace collsim {

struct SurveyedDevice {
  std::string name;
  bool is_switch = false;
  /// It leads to another subnet.
  bool is_router = false;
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
  /// Slurm's files have none, so theirs are made up.
  bool has_real_ports = true;
  /// What had to be assumed or left out.
  std::vector<std::string> notes;
  /// Further files that were read.
  std::vector<std::filesystem::path> included;
};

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

/// Takes a line of iblinkinfo's output, also with `-l`. Others are passed over.
class IblinkinfoReader {
 public:
  void read(std::string_view line);
  /// The lines name a cable's far end by its LID, so the cables are known only after the last.
  void finish(Survey& survey) const;

 private:
  struct Link {
    SurveyedPort near_end;
    int lid = 0;
    std::string link;
    int far_lid = 0;
    int far_port = 0;
    std::string far_name;
  };

  std::string read_device(std::string_view near_side);

  /// Of the last heading.
  std::string heading_guid_;
  std::optional<SurveyedDevice> heading_;
  std::map<std::string, SurveyedDevice> devices_;
  std::vector<Link> links_;
  int inactive_ports_ = 0;
  /// Active ports whose peer did not answer.
  std::vector<std::string> unanswered_;
};

/// A GUID as the key of a device: 16 hex digits, without `0x`, `S-` or `H-`.
[[nodiscard]] std::string guid_key(std::string_view text);

}  // namespace collsim
