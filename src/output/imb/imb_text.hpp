#pragma once

#include <ostream>
#include <string>

#include "analysis/study.hpp"
#include "collsim/requests.hpp"
#include "measurements/imb_limits.hpp"
#include "programs/job.hpp"

// IMB's own text layout, for simulated results and for those that collsim-mpi measures. Lines that start with
// "# collsim" record what IMB does not; collsim's reader takes them back in.
namespace collsim::imb_text {

void write_banner(std::ostream& out, bool simulated, std::string_view library, Method method, bool bytes_are_vector);
/// `algorithm` is empty for the library's choice.
void write_heading(std::ostream& out, Collective collective, const Layout& layout, std::string_view algorithm);
void write_row(std::ostream& out, Collective collective, Bytes size, int repetitions, const Timing& timing);
/// The row that IMB prints in place of a size that it refuses.
void write_refusal(std::ostream& out, const ImbLimits& limits, Bytes size);
void write_comment(std::ostream& out, std::string_view text);
void write_end(std::ostream& out);

/// Marks the rows that IMB would refuse, or that would not fit in a node's memory.
void write_study(std::ostream& out, const Study& study, const ImbSettings& imb);

}  // namespace collsim::imb_text
