#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace collsim {

/// Something that the user can put right. The message names the place and the cause.
class InputError : public std::runtime_error {
 public:
  template <typename... Arguments>
  explicit InputError(fmt::format_string<Arguments...> message, Arguments&&... arguments)
      : std::runtime_error(fmt::format(message, std::forward<Arguments>(arguments)...)) {}
};

/// A fault of collsim itself, such as a schedule that leaves messages unmatched.
class InternalError : public std::runtime_error {
 public:
  template <typename... Arguments>
  explicit InternalError(fmt::format_string<Arguments...> message, Arguments&&... arguments)
      : std::runtime_error(fmt::format(message, std::forward<Arguments>(arguments)...)) {}
};

/// The caller asked for the work to stop.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled") {}
};

}  // namespace collsim
