#pragma once

#include <ostream>

#include "collsim/results.hpp"

namespace collsim {

/// The text of docs/algorithms.md or docs/platform-keys.md. Throws InputError for a list of anything else.
void write_reference_page(std::ostream& out, const ListResult& result);

}  // namespace collsim
