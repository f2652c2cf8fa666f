#include "output/imb/imb_text.hpp"

#include "core/text.hpp"

namespace collsim::imb_text {
namespace {

void write_rule(std::ostream& out) { out << '#' << std::string(64, '-') << '\n'; }

/// Fields are 13 wide. Unlike IMB, a value that fills its field still gets a space.
void write_field(std::ostream& out, std::string_view text) { out << fmt::format(" {:>12}", text); }

}  // namespace

void write_comment(std::ostream& out, std::string_view text) { out << "# " << printable(text) << '\n'; }

void write_banner(std::ostream& out, bool simulated, std::string_view library, Method method, bool bytes_are_vector) {
  write_rule(out);
  write_comment(out, fmt::format("   collsim {}: {} times in IMB's format", COLLSIM_VERSION,
                                 simulated ? "simulated" : "measured"));
  write_rule(out);
  write_comment(out, fmt::format("collsim library: {}", library));
  write_comment(out, fmt::format("collsim method: {}", to_string(method)));
  write_comment(out, fmt::format("collsim reduce_scatter size: {}", name_of_size_meaning(bytes_are_vector)));
}

void write_heading(std::ostream& out, Collective collective, const Layout& layout, std::string_view algorithm) {
  const CollectiveTraits& kind = traits(collective);
  out << '\n';
  write_rule(out);
  write_comment(out, fmt::format("Benchmarking {}", kind.title));
  write_comment(out, fmt::format("#processes = {}", layout.ranks));
  write_comment(out, fmt::format("collsim ranks a node: {}", layout.ranks_per_node));
  if (!algorithm.empty()) write_comment(out, fmt::format("collsim algorithm: {}", algorithm));
  write_rule(out);
  if (blocking_form(collective) != Collective::Barrier) write_field(out, "#bytes");
  write_field(out, "#repetitions");
  for (const char* column :
       kind.two_ranks ? std::vector{"t[usec]"} : std::vector{"t_min[usec]", "t_max[usec]", "t_avg[usec]"})
    write_field(out, column);
  if (kind.bandwidth_factor > 0) write_field(out, "Mbytes/sec");
  out << '\n';
}

void write_row(std::ostream& out, Collective collective, Bytes size, int repetitions, const Timing& timing) {
  const CollectiveTraits& kind = traits(collective);
  if (blocking_form(collective) != Collective::Barrier) write_field(out, std::to_string(size.value()));
  write_field(out, std::to_string(repetitions));
  for (const Seconds time : kind.two_ranks ? std::vector{timing.max} : std::vector{timing.min, timing.max, timing.mean})
    write_field(out, fmt::format("{:.2f}", time / microsecond));
  if (kind.bandwidth_factor > 0) {
    write_field(
        out,
        fmt::format("{:.2f}", timing.max > Seconds(0) ? (size * kind.bandwidth_factor / timing.max).value() / 1e6 : 0));
  }
  out << '\n';
}

void write_refusal(std::ostream& out, const ImbLimits& limits, Bytes size) {
  write_field(out, std::to_string(size.value()));
  if (limits.status(size) == Status::IntOverflow) {
    out << " int-overflow.; ranks x size does not fit in an int\n";
    return;
  }
  out << fmt::format(" out-of-mem.; needed X={:8.3f} GB; above IMB's -mem {:g}\n", limits.needed_gib(size),
                     limits.memory_limit.real() / GiB.real());
  if (limits.overflows(size))
    write_comment(out, "With more memory, or in IMB other than 2019, that row is an int-overflow.");
}

void write_end(std::ostream& out) { out << "\n\n# All processes entering MPI_Finalize\n"; }

}  // namespace collsim::imb_text
