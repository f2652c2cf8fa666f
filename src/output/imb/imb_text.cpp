#include "output/imb/imb_text.hpp"

#include <algorithm>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "output/documents/pieces.hpp"

namespace collsim::imb_text {
namespace {

void write_rule(std::ostream& out) { out << '#' << std::string(64, '-') << '\n'; }

/// Fields are 13 wide. Unlike IMB, a value that fills its field still gets a space.
void write_field(std::ostream& out, std::string_view text) { out << fmt::format(" {:>12}", text); }

void write_simulated_row(std::ostream& out, const Prediction& prediction, const ImbSettings& imb) {
  const Job& job = prediction.job;
  const Bytes size = job.loop().operation.bytes;
  const ImbLimits limits{.collective = job.loop().operation.collective,
                         .ranks = job.machine->layout().ranks,
                         .bytes_are_vector = job.loop().operation.bytes_are_vector,
                         .version = imb.version.value_or(job.loop().method == Method::Imb3 ? 3.2 : 2019),
                         .memory_limit = imb.memory_limit};
  if (limits.status(size) == Status::Ok) {
    write_row(out, limits.collective, size, imb_repetitions(size), prediction.timing);
  } else {
    write_refusal(out, limits, size);
    write_comment(out, fmt::format("If it ran, it would take {}.", format_time(prediction.timing.max)));
  }
  const Bytes of_node = limits.memory(size) * job.machine->placement().most_ranks_per_node();
  const Bytes installed = job.machine->platform().node.memory.value_or(of_node);
  if (of_node > installed) {
    write_comment(out, fmt::format("That row would not fit in a node's memory: it needs {} of {}.",
                                   format_memory(of_node), format_memory(installed)));
  }
}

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

void write_study(std::ostream& out, const Study& study, const ImbSettings& imb) {
  const Job& first = study.rows.front().prediction.job;
  const bool vectors = std::ranges::any_of(
      study.rows, [](const StudyRow& row) { return row.prediction.job.loop().operation.bytes_are_vector; });
  write_banner(out, true, first.program->library->name(), first.loop().method, vectors);
  write_comment(out, "collsim platform: " + first.machine->platform().name);
  for (const RowGroup& group : group_rows(study, true)) {
    const Job& job = group.front()->prediction.job;
    write_heading(out, job.loop().operation.collective, job.machine->layout(),
                  group.front()->is_automatic ? "" : group.front()->requested());
    for (const StudyRow* row : group) write_simulated_row(out, row->prediction, imb);
  }
  write_end(out);
}

}  // namespace collsim::imb_text
