#include <cmath>

#include "analysis/findings/rules.hpp"
#include "core/quantity.hpp"
#include "programs/traffic.hpp"

namespace collsim {
namespace {

constexpr double clear_inversion = 1.1;
constexpr double clear_jump = 1.25;
/// After a step the curve flattens again; where it keeps its slope, bandwidth has merely taken over.
constexpr double flattening = 0.3;
constexpr double cache_drop = 1.5;
constexpr Bytes smallest_cache_bound_size = 32 * KiB;

/// The slope on log axes: 0 where latency rules, 1 where bandwidth does.
double growth(const ComparedRow& from, const ComparedRow& to) {
  return std::log(to.time() / from.time()) / std::log(to.bytes().real() / from.bytes().real());
}

void check_inversion(const Examination& examination, const ComparedRow& row, const ComparedRow& larger) {
  // Where the simulation falls too, as when a better algorithm takes over, only the excess counts.
  const double expected = std::max(1.0, row.simulated_time() / larger.simulated_time());
  const auto is_inverted = [&](std::optional<Seconds> smaller_size, std::optional<Seconds> larger_size) {
    return !smaller_size || !larger_size ||
           *smaller_size > clear_inversion * expected * *larger_size + 0.02 * microsecond;
  };
  const Sample& sample = row.measured.sample;
  if (!is_inverted(sample.time(), larger.measured.sample.time()) ||
      !is_inverted(sample.mean, larger.measured.sample.mean))
    return;
  examination.report({.kind = "slower-than-larger",
                      .evidence = fmt::format(
                          "{} takes {}, {:.0f}% longer than the larger {} at {}; the simulation does not explain that. "
                          "A protocol or algorithm limit may be badly placed, or this row was disturbed.",
                          format_size(row.bytes()), measured_text(row), 100 * (row.time() / larger.time() - 1),
                          format_size(larger.bytes()), measured_text(larger))},
                     row.bytes());
}

/// Where the rate of large messages falls from its peak and stays down, with one algorithm, the buffers have left the
/// cache. Returns the first row after the peak, or the end.
std::size_t check_cache(const Examination& examination, std::span<const ComparedRow* const> rows) {
  const ComparedTable& compared = examination.compared();
  if (rows.empty() || compared.most_ranks_per_node() == 1 || compared.table.run->argument("-off_cache"))
    return rows.size();
  const auto rate_of = [](const ComparedRow* row) { return row->bytes() / row->time(); };
  const auto peak = std::ranges::max_element(rows, {}, rate_of);
  const ComparedRow* last = rows.back();
  const bool stays_down = std::all_of(peak + 1, rows.end(), [&](const ComparedRow* row) {
    return row->bytes() < last->bytes() / 2 || rate_of(*peak) > cache_drop * rate_of(row);
  });
  if (*peak == last || (*peak)->bytes() < smallest_cache_bound_size || !stays_down ||
      algorithm_in(**peak) != algorithm_in(*last))
    return rows.size();
  examination.report({.kind = "cache",
                      .evidence = fmt::format(
                          "The rate peaks at {}, and is {:.1f} times lower at {}. The benchmark reuses its buffers, so "
                          "up to the peak they stay in the cache, and beyond it come from memory.",
                          format_size((*peak)->bytes()), rate_of(*peak) / rate_of(last), format_size(last->bytes()))},
                     peak[1]->bytes(), last->bytes());
  return peak + 1 - rows.begin();
}

struct Cause {
  std::string_view kind;
  std::string text;
};

std::optional<Cause> algorithm_change(const Job& below, const Job& above, const Library& library) {
  if (!library.covers(below.loop().operation.collective)) return std::nullopt;
  const auto chosen = [&](const Job& job) {
    const Shape shape = job.loop().operation.shape(job.program->world(), library);
    return to_string(resolve(library.choose(shape), shape));
  };
  if (chosen(below) == chosen(above)) return std::nullopt;
  return Cause{
      "algorithm-change",
      fmt::format(
          "By collsim's rules, {} changes its algorithm there, from {} to {}. If the first was faster, move that "
          "threshold; 'collsim run --algorithm all' compares them.",
          library.name(), chosen(below), chosen(above))};
}

std::optional<Cause> protocol_change(const Job& below, const Job& above) {
  const Bytes smaller = estimate_work(below.loop().choice, below.loop().shape()).largest_message;
  const Bytes larger = estimate_work(above.loop().choice, above.loop().shape()).largest_message;
  const Placement& placement = below.machine->placement();
  const LibraryTransport& transport = below.machine->transport();
  for (const bool inside : {false, true}) {
    const Protocols& protocols = inside ? transport.intra_node : transport.inter_node;
    const Bytes limit = protocols.eager_limit(smaller >= protocols.eager_below);
    if ((inside ? placement.most_ranks_per_node() : placement.node_count()) == 1 || smaller >= limit || larger < limit)
      continue;
    return Cause{"protocol-change",
                 fmt::format("In the simulated library, the largest messages {}, which may hold several blocks, pass "
                             "the eager limit of {} there, and change protocol to a rendezvous. Raising the limit "
                             "moves the step.",
                             inside ? "inside a node" : "between nodes", format_size(limit))};
  }
  return std::nullopt;
}

Cause cause_of_jump(const Job& below, const Job& above, bool library_is_known, JobFactory& factory) {
  if (const std::optional<Cause> cause = algorithm_change(below, above, *below.program->library)) return *cause;
  if (const std::optional<Cause> cause = protocol_change(below, above)) return *cause;
  for (const std::string& name :
       library_is_known ? std::vector<std::string>() : shipped_mpi_libraries(factory.platform().installation)) {
    if (const std::optional<Cause> cause = algorithm_change(below, above, *factory.library(name)))
      return {cause->kind, "The assumed library has no threshold there, but " + cause->text};
  }
  return {"jump",
          "That looks like a change of algorithm or protocol, though collsim knows of none there. "
          "To find it, measure the sizes in between (in IMB, with -msglen)."};
}

void check_jump(const Examination& examination, std::span<const ComparedRow* const> rows, std::size_t nth) {
  const ComparedRow& before = *rows[nth - 2];
  const ComparedRow& below = *rows[nth - 1];
  const ComparedRow& above = *rows[nth];
  const ByteTime slope(std::max(0.0, (below.time() - before.time()).value()) / (below.bytes() - before.bytes()).real());
  const Seconds extended = below.time() + (above.bytes() - below.bytes()) * slope;
  if (above.time() < clear_jump * extended + 0.02 * microsecond) return;
  if (growth(below, above) < (nth + 1 < rows.size() ? growth(above, *rows[nth + 1]) : 1) + flattening) return;
  const Cause cause = cause_of_jump(below.prediction.job, above.prediction.job,
                                    examination.compared().setup.library_is_known, examination.inquiry().factory);
  // A step that the simulation has too needs no warning unless there is something to say about it.
  if (cause.kind == "jump" && above.slowdown() < clear_jump * below.slowdown()) return;
  examination.report(
      {.kind = cause.kind,
       .evidence = fmt::format("Between {} and {} the time jumps from {} to {}, where the smaller sizes suggest {}. {}",
                               format_size(below.bytes()), format_size(above.bytes()), measured_text(below),
                               measured_text(above), format_time(extended), cause.text)},
      above.bytes());
}

}  // namespace

void test_shape_of_curve(const Examination& examination) {
  if (!examination.compared().has_plain_times()) return;
  std::vector<const ComparedRow*> rows;
  for (const ComparedRow& row : examination.compared().rows) {
    if (row.is_comparable() && row.bytes() > no_bytes) rows.push_back(&row);
  }
  const std::size_t in_cache = check_cache(examination, rows);
  for (std::size_t nth = 0; nth < rows.size(); ++nth) {
    if (nth >= 2 && nth < in_cache) check_jump(examination, rows, nth);
    if (nth + 1 < rows.size()) check_inversion(examination, *rows[nth], *rows[nth + 1]);
  }
}

}  // namespace collsim
