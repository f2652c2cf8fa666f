#include "collsim/simulator.hpp"

#include "analysis/calibrate/stored_measurements.hpp"
#include "core/installation.hpp"
#include "core/text.hpp"
#include "platform/keys/unused_keys.hpp"
#include "platform/platform_file.hpp"
#include "prediction/job_factory.hpp"
#include "prediction/predict.hpp"

namespace collsim {
namespace {

void require_within(std::string_view field, std::int64_t value, std::int64_t least, std::int64_t most) {
  if (value < least || value > most) throw InputError("{} is {}, and must be from {} to {}", field, value, least, most);
}

}  // namespace

Simulator::Simulator(const std::string& platform, const std::vector<std::string>& settings, const std::string& prefix) {
  const Installation installation(prefix);
  std::vector<Override> overrides = mapped(settings, parse_override);
  FileCache cache;
  factory_ = std::make_shared<JobFactory>(
      open_platform(installation.platforms().find(platform), overrides, installation, cache));
}

Result Simulator::simulate(const Query& query) {
  const Collective collective = parse_collective(query.collective);
  require_within("ranks", query.ranks, 1, max_ranks);
  require_within("ppn", query.ppn, 0, max_cores);
  require_within("root", query.root, 0, query.ranks - 1);
  if (query.bytes < no_bytes) throw InputError("bytes is {}", query.bytes.value());
  require_used_overrides(factory_->platform(), {.is_on_gpus = factory_->runs_on_gpus(query.library)});
  const Method method = query.method.empty() ? factory_->usual_method(query.library) : parse_method(query.method);
  Job job = factory_->job({.ranks = query.ranks,
                           .ranks_per_node = query.ppn > 0 ? query.ppn : factory_->usual_ranks_per_node(query.library)},
                          query.library,
                          {.collective = collective,
                           .bytes = query.bytes,
                           .root = query.root,
                           .bytes_are_vector = counts_whole_vector(method)},
                          method);
  job.loop().choice = same_name(query.algorithm, "auto") ? job.program->library->choose(job.loop().shape())
                                                         : parse_choice(job.loop().shape(), query.algorithm);
  const Prediction prediction = predict(job, {.engine = Engine::Flow}, Allocation::AsGiven);
  return {.algorithm = to_string(prediction.job.loop().decision().actual),
          .t_min = prediction.timing.min,
          .t_max = prediction.timing.max,
          .t_avg = prediction.timing.mean,
          .hockney = prediction.simulated.hockney,
          .messages = prediction.timing.messages};
}

}  // namespace collsim
