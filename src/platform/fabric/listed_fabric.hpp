#pragma once

#include "platform/fabric/network.hpp"

namespace collsim {

/// The fabric whose switches, hosts and cables the platform file lists, with its forwarding tables if it has any.
/// Throws InputError.
void build_listed_fabric(const FabricSpec& spec, Network& network);

}  // namespace collsim
