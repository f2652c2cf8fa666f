#pragma once

#include "core/setting.hpp"

namespace collsim {

/// A file of format 1 as one of format 2 with the same meaning. Nothing else knows format 1. Throws InputError.
[[nodiscard]] Setting upgrade(Setting file);

/// What to say about an upgraded file that leaves out effects which the typical platform has; empty if it has all.
[[nodiscard]] std::string note_on_upgrade(const Setting& file, const Setting& typical);

}  // namespace collsim
