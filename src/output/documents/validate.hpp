#pragma once

#include "analysis/validate/validate.hpp"
#include "output/text_table.hpp"

namespace collsim {

// The pieces that reports share.
[[nodiscard]] std::string compared_title(const ComparedTable& table);
[[nodiscard]] TextTable compared_table(const ComparedTable& table);
[[nodiscard]] TextTable summary_table(const Validation& validation);
[[nodiscard]] std::string finding_title(const Finding& finding);
/// Which rows of which files it explains, and on which hosts.
[[nodiscard]] std::string describe_rows(const Finding& finding);
/// Whether the errors are uncalibrated, fitted or blind, in a sentence.
[[nodiscard]] std::string describe_kind_of_error(const Validation& validation);

}  // namespace collsim
