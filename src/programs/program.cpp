#include "programs/program.hpp"
#include "core/quantity.hpp"

#include <algorithm>
#include <cmath>

namespace collsim {

Bytes TimedCall::working_set() const {
  const auto buffers = [this](int rank) { return shape.input_size(rank).real() + shape.output_size(rank).real(); };
  const int own_ranks = shape.placement->most_ranks_per_node();
  const double of_group = buffers(shape.root) + (own_ranks - 1) * buffers((shape.root + 1) % shape.ranks);
  return Bytes(std::llround(std::min(max_size.real(), of_group * job_ranks_per_node / own_ranks)));
}

bool Program::has_started_calls() const { return std::ranges::any_of(phases(), &Phase::is_started); }

Seconds Program::communication_time(const Timing& timing) const {
  Seconds sum;
  for (std::size_t nth = 0; const Phase& phase : phases()) {
    if (phase.is_communication()) sum += timing.phases.at(nth);
    ++nth;
  }
  return sum;
}

double Program::communication_share(const Timing& timing) const {
  const Seconds all = sum_of(timing.phases);
  return all > Seconds(0) ? communication_time(timing) / all : 0;
}

}  // namespace collsim
