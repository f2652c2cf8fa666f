#pragma once

#include <cstdint>
#include <memory>

#include "collectives/steps.hpp"
#include "platform/machine.hpp"

// Non-blocking calls under SimGrid. Each is played by an actor beside its rank. SMPI serves only the ranks' own actors,
// so these match their messages themselves, and hand them straight to the network that SMPI's messages take too.
namespace collsim::smpi {

struct BackgroundCall {
  /// Messages match only between calls with the same key.
  std::pair<int, std::int64_t> key;
  Steps steps;
  /// What the steps refer to.
  std::shared_ptr<const void> owner;
  /// Of those that it sent.
  std::int64_t messages = 0;
  bool has_awaited_library = false;
  bool has_ended = false;
};

// For a rank of the running simulation.
/// Where the call needs the library for progress, this returns once the call waits for that.
void start_in_background(const std::shared_ptr<BackgroundCall>& call, const Machine& machine);
void wait_until_ended(const BackgroundCall& call);
/// Until something has happened to any of the rank's calls.
void wait_for_news_of_calls();
void set_in_library(bool is_inside);

}  // namespace collsim::smpi
