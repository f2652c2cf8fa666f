#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "platform/platform.hpp"

// Not every key means something to every library and engine. One that is set for a run, and cannot change its
// answer, is refused.
namespace collsim {

/// What a platform is used for.
struct PlatformUse {
  bool is_on_gpus = false;
  /// By the hockney engine.
  bool is_in_formula = false;
};

/// Absent if the key can change an answer.
[[nodiscard]] std::optional<std::string_view> why_unused(std::string_view key, const Platform& platform,
                                                         PlatformUse use);
/// Throws InputError for the first of the platform's overrides that is unused.
void require_used_overrides(const Platform& platform, PlatformUse use);
/// For the keys of the platform's file that no library on it can use. A stored file is never refused for those.
[[nodiscard]] std::optional<std::string> note_on_unused_keys(const Platform& platform);

}  // namespace collsim
