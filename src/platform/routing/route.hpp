#pragma once

#include <absl/container/inlined_vector.h>

#include "core/units.hpp"

namespace collsim {

struct Hop {
  LinkId link{};
  /// How many of the message's subflows cross the link. There are several under adaptive routing, and where
  /// messages are split over rails.
  int subflows = 1;
};

using Hops = absl::InlinedVector<Hop, 8>;
inline constexpr LinkId no_link{-1};

struct Route {
  /// The sender's cable comes first, and the receiver's last.
  Hops hops;
  /// Along any one subflow.
  int cables = 0;
};

}  // namespace collsim
