#pragma once

#include <optional>

#include "collectives/process_grid.hpp"
#include "programs/recording/recording.hpp"

namespace collsim {

/// The grid on which the recording's messages go to neighbours, and its communicators are lines. Throws InputError if
/// there is none.
[[nodiscard]] ProcessGrid grid_of(const Recording& recording, std::vector<std::string>& assumptions);
/// Absent unless they are neighbours on the grid, taken as periodic.
[[nodiscard]] std::optional<ProcessGrid::Offset> offset_between(const ProcessGrid& grid, int from, int to);
/// The dimension along which these ranks are a whole line, if there is one.
[[nodiscard]] std::optional<int> dimension_of(const ProcessGrid& grid, const std::vector<Rank>& members);

[[noreturn]] void fail_as_irregular(const Recording& recording, std::string_view cause);

}  // namespace collsim
