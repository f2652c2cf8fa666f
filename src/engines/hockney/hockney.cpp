#include "engines/hockney/hockney.hpp"

namespace collsim {

namespace {

/// Each rank takes as long as its own steps, and waits for no other.
Timing rank_by_rank(const Program& program, const std::vector<Seconds>& phases) {
  Clocks clocks{.totals = std::vector<Seconds>(program.world().size()), .laps = std::vector<Seconds>(phases.size())};
  for (std::size_t phase = 0; phase < phases.size(); ++phase) {
    for (int rank = 0; rank < program.world().size(); ++rank) {
      const Seconds own = phases[phase] * program.share_of(phase, rank);
      clocks.totals[rank] += own;
      clocks.laps[phase] += own / static_cast<double>(program.world().size());
    }
  }
  Timing timing = clocks.per_call(1);
  timing.phases = clocks.laps;
  return timing;
}

}  // namespace

Seconds HockneyModel::time(Bytes size) const {
  const HockneyLine* line = &lines.back();
  while (line != lines.data() && line->from > size) --line;
  return line->time(size);
}

Seconds HockneyModel::time(const Cost& cost) const {
  Seconds sum(cost.reduced_bytes * gamma.value());
  for (const Cost::Messages& term : cost.path) sum += static_cast<double>(term.count) * time(term.size);
  return sum;
}

HockneyTime closed_form(const Program& program, const HockneyModel& model) {
  HockneyTime form;
  for (const Phase& phase : program.phases()) {
    Seconds once = phase.compute;
    if (phase.call) {
      const Cost cost = cost_of(phase.call->choice, phase.call->shape);
      once = model.time(cost) / static_cast<double>(traits(phase.call->shape.collective).time_divisor);
      form.is_exact = form.is_exact && cost.exact;
    }
    form.timing.mean += form.timing.phases.emplace_back(once * phase.repeats);
  }
  form.timing.min = form.timing.max = form.timing.mean;
  if (program.ranks_differ()) form.timing = rank_by_rank(program, form.timing.phases);
  return form;
}

HockneyModel hockney_model_of(const Machine& machine) {
  const Placement& placement = machine.placement();
  const Rank first = placement.leaders().front();
  const Rank last = placement.leaders().back();
  const MessageCost large = machine.cost(GiB, first, last);
  const Path path = machine.path(first, last);
  const MessageCost empty = machine.cost(no_bytes, first, last);
  const Seconds alpha = empty.send_overhead + empty.latency + path.latency + empty.receive_overhead;
  const Rate rate = machine.path(first, last, large.path_type).lone_rate * large.efficiency;
  return {{{.from = no_bytes, .alpha = alpha, .beta = inverse(rate)}},
          inverse(machine.platform().node.reduce_bandwidth)};
}

}  // namespace collsim
