#include "collsim/collsim.hpp"
#include "collsim/inputs.hpp"
#include "core/text.hpp"
#include "programs/recording/recording.hpp"

namespace collsim {

WorkloadResult run(const WorkloadRequest& request, const RequestContext& context) {
  Inputs inputs(context);
  if (request.sources.empty()) throw InputError("name a recording, or a profile of mpiP or IPM");
  const auto parse_scaling = [](const std::string& name) {
    const std::vector<std::string> names{"weak", "strong"};
    return text_setting(names[find_name(name, names, "scaling")]);
  };
  const std::optional<Setting> scaling = parsed("--scaling", request.scaling, parse_scaling);
  if (scaling && request.sources.size() > 1)
    throw InputError("--scaling: several recordings show the scaling themselves");

  WorkloadResult result;
  if (std::ranges::all_of(request.sources, [](const std::string& source) { return names_recording(source); })) {
    std::vector<std::shared_ptr<const Recording>> recordings;
    for (const std::string& source : request.sources) {
      for (const std::filesystem::path& file : files_of(*recordings.emplace_back(inputs.cache()->recording(source))))
        inputs.add_input(file);
    }
    JobFactory factory(inputs.platform(PlatformRequest()));
    inputs.workers().run({{.run = [&](const Monitor& monitor) {
      result.workload = derive_workload(recordings, request.keeps_jitter, factory, monitor);
    }}});
  } else {
    if (request.sources.size() > 1) throw InputError("give one profile, or one or more recordings");
    if (!request.keeps_jitter) throw InputError("--no-jitter: a profile has only totals, and so no jitter");
    inputs.add_input(request.sources.front());
    result.workload = derive_workload(read_profile(request.sources.front()));
  }
  if (scaling) result.workload.scaling = scaling;
  if (!result.workload.scaling)
    result.workload.assumptions.emplace_back(
        "The scaling is taken to be weak: each rank keeps its work. For a fixed problem, change it to 'strong'.");
  return result;
}

}  // namespace collsim
