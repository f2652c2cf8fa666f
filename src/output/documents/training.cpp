// What is said about a training step, beside what is said about any program with phases.

#include <fmt/format.h>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "output/documents/pieces.hpp"
#include "programs/schedule/schedule.hpp"

namespace collsim {

std::string describe_training(const TrainingFigures& step) {
  std::string degrees;
  for (const auto& [name, degree] : {std::pair("tensor", step.tensor), std::pair("context", step.context),
                                     std::pair("pipeline", step.pipeline), std::pair("expert", step.expert)})
    degrees += degree > 1 ? fmt::format("{} {}, ", name, degree) : "";
  return fmt::format("{} parameters; {}data {}; {} x {} sequences a replica", in_words(step.parameters), degrees,
                     step.data, step.micro_batches, step.micro_batch);
}

std::string training_verdict(const TrainingFigures& step, Seconds time, const std::string& time_in_words) {
  const std::string speed = fmt::format("{}: {} tokens a second, at an MFU of {}.", time_in_words,
                                        in_words(step.tokens / time.value()), format_percent(step.time_at_peak / time));
  const std::string memory = fmt::format("{:.1f} GiB on its fullest GPU", step.memory.real() / GiB.real());
  if (step.fits())
    return fmt::format("A step takes {} It needs {}, of {:.1f}{}.", speed, memory, step.capacity.real() / GiB.real(),
                       step.fits_easily() ? "" : ", which may leave too little for buffers");
  return fmt::format(
      "This layout does not fit: it needs {}, which is {:.1f} GiB more than that has. If it did, a step would take {}",
      memory, (step.memory - step.capacity).real() / GiB.real(), speed);
}

std::vector<std::pair<std::string, Cell>> training_cells(const TrainingFigures* step, Seconds time) {
  if (step == nullptr) return {};
  return {{"tensor", cell(step->tensor)},
          {"context", cell(step->context)},
          {"pipeline", cell(step->pipeline)},
          {"data", cell(step->data)},
          {"expert", cell(step->expert)},
          {"micro_batch", cell(step->micro_batch)},
          {"tokens_per_s", cell(step->tokens / time.value())},
          {"mfu", cell(step->time_at_peak / time)},
          {"memory_bytes", cell(step->memory)},
          {"fits", step->fits()}};
}

}  // namespace collsim
