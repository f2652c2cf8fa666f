#pragma once

#include "measurements/table_builder.hpp"

namespace collsim {

/// The titles, headers and rules of perftest: `ib_write_bw`, `ib_read_lat` and the rest. False if the line is none of
/// those; `text` is its bare text.
bool read_perftest_line(TableBuilder& builder, std::string_view line, std::string_view text);

/// Starts a table of a test below MPI: between two nodes, with the arguments of its command if the file has that.
MeasuredTable& begin_pair_below_mpi(TableBuilder& builder, Tool tool);

}  // namespace collsim
