#pragma once

#include <ostream>

namespace collsim {

/// The text of docs/platform-keys.md.
void write_platform_key_page(std::ostream& out);

}  // namespace collsim
