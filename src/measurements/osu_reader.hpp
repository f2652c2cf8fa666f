#pragma once

#include "measurements/table_builder.hpp"

namespace collsim {

/// The titles and headers of the OSU micro-benchmarks. False if the line is neither; `text` is its bare text.
bool read_osu_line(TableBuilder& builder, std::string_view line, std::string_view text);

/// Gives each row of a bandwidth test the time of one message.
void derive_osu_times(MeasuredTable& table);

}  // namespace collsim
