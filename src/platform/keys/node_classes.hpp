#pragma once

#include "platform/keys/key_formats.hpp"

namespace collsim::key_format {

/// The value of `node.classes`.
[[nodiscard]] Format<std::vector<NodeClass>> node_classes();

}  // namespace collsim::key_format
