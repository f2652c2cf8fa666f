#pragma once

#include <string_view>

// Embedded at build time; see CMakeLists.txt.
namespace collsim::report {

extern const std::string_view vega_script;
extern const std::string_view charts_script;
extern const std::string_view page_style;

}  // namespace collsim::report
