#pragma once

#include "core/setting.hpp"
#include "platform/node/protocols.hpp"

// The sections `eager_below` and `transport` of a library file.
namespace collsim {

/// Throws InputError.
[[nodiscard]] LibraryTransport read_transport(const Setting& library);

/// Fills in the keys of `transport` that `library` leaves out. An eager limit of its own also holds for blocking sends.
void inherit_transport(Setting& library, const Setting& base);

}  // namespace collsim
