#pragma once

#include "analysis/findings/verdict.hpp"
#include "output/document.hpp"

namespace collsim {

void write_verdict(Prose& out, const Verdict& verdict);
[[nodiscard]] Json verdict_json(const Verdict& verdict);

}  // namespace collsim
