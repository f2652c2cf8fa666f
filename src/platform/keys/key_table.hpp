#pragma once

#include <vector>

#include "platform/keys/key_formats.hpp"

// What the parts of the table of keys share: keys.cpp, gpu_keys.cpp and message_keys.cpp.
namespace collsim::key_table {

namespace as = key_format;
using Affects = Fitting::Affects;
using Keys = std::vector<PlatformKey>;

inline constexpr double least_efficiency = 0.001;

[[nodiscard]] inline Fitting fitted_time(Affects affects, double usual = 1e-7) {
  return {.affects = affects, .usual = [=](const Platform& /*platform*/) { return usual; }};
}

[[nodiscard]] inline Fitting fitted_rate(Affects affects, double usual) {
  return {.affects = affects, .direction = Fitting::Direction::Faster, .usual = [=](const Platform& /*platform*/) {
            return usual;
          }};
}

[[nodiscard]] Keys gpu_keys();
[[nodiscard]] Keys message_keys();

}  // namespace collsim::key_table
