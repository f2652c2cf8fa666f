#include "output/imb/study.hpp"

#include <algorithm>

#include "core/quantity.hpp"
#include "output/documents/run.hpp"
#include "output/imb/imb_text.hpp"

namespace collsim {
namespace {

void write_imb_row(std::ostream& out, const Prediction& prediction, const ImbSettings& imb) {
  const Job& job = prediction.job;
  const Bytes size = job.loop().operation.bytes;
  const ImbLimits limits{.collective = job.loop().operation.collective,
                         .ranks = job.machine->layout().ranks,
                         .bytes_are_vector = job.loop().operation.bytes_are_vector,
                         .version = imb.version.value_or(job.loop().method == Method::Imb3 ? 3.2 : 2019),
                         .memory_limit = imb.memory_limit};
  if (limits.status(size) == Status::Ok) {
    imb_text::write_row(out, limits.collective, size, imb_repetitions(size), prediction.timing);
  } else {
    imb_text::write_refusal(out, limits, size);
    imb_text::write_comment(out, fmt::format("If it ran, it would take {}.", format_time(prediction.timing.max)));
  }
  const Bytes of_node = limits.memory(size) * job.machine->placement().most_ranks_per_node();
  const Bytes installed = job.machine->platform().node.memory.value_or(of_node);
  if (of_node > installed) {
    imb_text::write_comment(out, fmt::format("That row would not fit in a node's memory: it needs {} of {}.",
                                             format_memory(of_node), format_memory(installed)));
  }
}

}  // namespace

void write_study_imb(std::ostream& out, const Study& study, const ImbSettings& imb) {
  const Job& first = study.rows.front().prediction.job;
  const bool vectors = std::ranges::any_of(
      study.rows, [](const StudyRow& row) { return row.prediction.job.loop().operation.bytes_are_vector; });
  imb_text::write_banner(out, true, first.program->library->name(), first.loop().method, vectors);
  imb_text::write_comment(out, "collsim platform: " + first.machine->platform().name);
  for (const RowGroup& group : group_rows(study, true)) {
    const Job& job = group.front()->prediction.job;
    imb_text::write_heading(out, job.loop().operation.collective, job.machine->layout(),
                            group.front()->is_automatic ? "" : group.front()->requested());
    for (const StudyRow* row : group) write_imb_row(out, row->prediction, imb);
  }
  imb_text::write_end(out);
}

}  // namespace collsim
