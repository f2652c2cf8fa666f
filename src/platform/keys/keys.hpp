#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/machine.hpp"

namespace collsim {

/// What a key's value is.
enum class KeyUnit : std::uint8_t { Other, Time, Bandwidth, Size, Share };

/// How calibration treats a key that it may fit.
struct Fitting {
  /// The runs that the key can affect.
  enum class Affects : std::uint8_t { All, SharedNodes, Network, Uplinks, Reductions };
  /// What a larger value does to a run.
  enum class Direction : std::int8_t { Faster = -1, Slower = 1 };

  Affects affects = Affects::All;
  Direction direction = Direction::Slower;
  /// The factor by which a real machine may well differ from the starting platform.
  double prior_spread = 2.5;
  /// Where a fit starts if the platform's value is 0 or unlimited, in seconds, bytes or bytes per second.
  std::function<double(const Platform&)> usual;
  /// The ranks that it concerns.
  bool is_for_cores = true;
  bool is_for_gpus = false;
};

/// One row of the table behind platform files, `--set`, sweeps, calibration and the reference page.
struct PlatformKey {
  /// The member of Platform that the key stands for.
  struct Field {
    KeyUnit unit = KeyUnit::Other;
    /// What the reference page calls its values.
    std::string kind;
    /// Throws InputError. It may look at the fields of earlier rows.
    std::function<void(const Setting&, Platform&)> read;
    /// Absent if there is nothing to write.
    std::function<std::optional<Setting>(const Platform&)> write;
    /// For a unit other than Other: the value in seconds, bytes or bytes per second, or as a share.
    std::function<double(const Platform&)> number;
  };
  /// The platforms that may have the key, if not all.
  struct Condition {
    bool (*applies)(const Platform&) = nullptr;
    std::string_view words;
  };

  /// With its sections: `node.cores`.
  std::string name;
  Field field;
  /// In Markdown.
  std::string_view help;
  /// What it means to leave out a key that has no default value.
  std::string_view if_absent;
  bool is_required = false;
  Condition only_for;
  std::optional<Fitting> fitting;

  [[nodiscard]] bool applies_to(const Platform& platform) const {
    return only_for.applies == nullptr || only_for.applies(platform);
  }
  [[nodiscard]] bool is_fitted_on(const Machine& machine) const {
    return fitting && (machine.is_on_gpus() ? fitting->is_for_gpus : fitting->is_for_cores);
  }
  /// The value of a default-constructed Platform; empty if that has none.
  [[nodiscard]] std::string default_text() const;
};

/// In the order of a written file.
[[nodiscard]] const std::vector<PlatformKey>& platform_keys();

}  // namespace collsim
