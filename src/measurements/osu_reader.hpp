#pragma once

#include "measurements/table_builder.hpp"

namespace collsim {

/// The titles and headers of the OSU micro-benchmarks. False if the line is neither; `text` is its bare text.
bool read_osu_line(TableBuilder& builder, std::string_view line, std::string_view text);

/// Gives a table that has lost its header the columns which its title and first row imply.
void expect_osu_row(TableBuilder& builder, std::string_view line);

}  // namespace collsim
