#pragma once

#include <string>
#include <vector>

#include "analysis/locate/locate.hpp"
#include "output/sheet.hpp"
#include "output/text_table.hpp"

namespace collsim {

// The pieces that the plan and the report share.
[[nodiscard]] TextTable suspects_table(const Localisation& found);
[[nodiscard]] std::string describe_usual_pair(const Localisation& found);
/// Empty if there are none.
[[nodiscard]] std::string describe_unexplained(const Localisation& found);
[[nodiscard]] std::vector<std::string> describe_coverage(const Coverage& coverage);
[[nodiscard]] Json coverage_json(const Coverage& coverage);

}  // namespace collsim
