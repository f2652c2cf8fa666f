#pragma once

#include <string>

#include "analysis/explain/explain.hpp"
#include "output/document.hpp"
#include "output/text_table.hpp"

namespace collsim {

/// It ends with the verdict.
void write_explanation(Prose& out, const Explanation& explanation);
[[nodiscard]] Json explanation_json(const Explanation& explanation);

// Its pieces.
[[nodiscard]] std::string explanation_title(const Explanation& explanation);
[[nodiscard]] std::string describe_choice(const Explanation& explanation);
[[nodiscard]] std::string describe_hockney(const Explanation& explanation);
/// Empty if there is no bound.
[[nodiscard]] std::string describe_bound(const Explanation& explanation);
[[nodiscard]] TextTable busiest_table(const Explanation& explanation);

}  // namespace collsim
