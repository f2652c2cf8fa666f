#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "platform/keys/unused_keys.hpp"
#include "platform/platform_file.hpp"
#include "prediction/job_factory.hpp"
#include "prediction/predict.hpp"
#include "programs/workload/workload_file.hpp"

namespace collsim {

/// What `run` is asked to do. docs/scenarios.md gives the format; the flags of `run` have the same names as its keys.
struct Scenario {
  Platform platform;
  /// Empty: the platform's own.
  std::string library;
  std::vector<Collective> collectives;
  /// Each is `auto`, `all` or a choice; kept as settings because their meaning depends on the collective.
  std::vector<Setting> algorithms;
  /// `segment` and the like, for every algorithm that has them.
  std::vector<Setting> parameters;
  bool allow_fallback = false;
  /// Empty: the defaults.
  std::vector<int> ranks;
  std::vector<int> ranks_per_node;
  std::vector<Bytes> sizes;
  std::shared_ptr<const Counts> counts;
  std::optional<Setting> root;
  Method method = Method::Single;
  bool bytes_are_vector = false;
  Engine engine = Engine::Auto;
  HockneyOverrides hockney;
  bool approximate = false;
  /// What takes the place of `collectives`: steps, the section `training`, or the path of `recording` or `traces`.
  std::optional<Setting> workload;
  bool is_training = false;
  std::shared_ptr<const Schedule> traces;
  std::shared_ptr<const Recording> recording;
  /// On the time of their computation.
  double compute_factor = 1;
  std::shared_ptr<const std::vector<OtherJob>> other_jobs = std::make_shared<const std::vector<OtherJob>>();
  /// The files that it was read from, and those that it names.
  std::vector<std::filesystem::path> files;
  /// The variants of a sweep share one.
  std::shared_ptr<FileCache> cache = std::make_shared<FileCache>();

  [[nodiscard]] JobFactory factory() const { return JobFactory(platform, cache); }
  [[nodiscard]] PlatformUse use() const;
  [[nodiscard]] bool has_spread() const { return workload && has_random_steps(*workload); }
  /// Whether the seed matters.
  [[nodiscard]] bool is_random() const {
    return platform.is_random() || has_spread() ||
           std::ranges::any_of(*other_jobs, has_random_steps, &OtherJob::workload);
  }
  [[nodiscard]] Layout layout(int job_ranks, int job_ranks_per_node) const {
    return {.ranks = job_ranks, .ranks_per_node = job_ranks_per_node, .other_jobs = other_jobs};
  }
  [[nodiscard]] bool is_replay() const { return recording || traces; }
  [[nodiscard]] Job workload_job(JobFactory& jobs, const Layout& job_layout) const;
  [[nodiscard]] SimulationOptions options(Workers workers, bool force) const {
    return {.engine = engine,
            .hockney = hockney,
            .workers = std::move(workers),
            .force = force,
            .approximate = approximate};
  }
};

inline constexpr std::string_view formula_has_no_samples = "the hockney engine is a formula, and takes no samples";

/// The keys that a flag can give as well.
[[nodiscard]] const std::vector<std::string>& scenario_keys();

/// The values of a section such as `set`, which may nest its keys or join them with dots.
[[nodiscard]] std::vector<Override> dotted_entries(const Setting& section);

/// One scenario file that says the same as the file and the flags together, with the steps of its workload written out.
[[nodiscard]] Setting stated_scenario(const Installation& installation, const std::optional<std::string>& file,
                                      const Setting& flags, const std::vector<Override>& overrides, FileCache& cache);

/// Reads a scenario file, if there is one, under the `flags` that override it. A sweep gives the values of one
/// `variant`, each for a key of the scenario or of the platform. Throws InputError.
[[nodiscard]] Scenario read_scenario(const Installation& installation, const std::optional<std::string>& file,
                                     const Setting& flags, const std::vector<Override>& overrides,
                                     const std::optional<std::vector<Override>>& variant = std::nullopt,
                                     const std::shared_ptr<FileCache>& cache = std::make_shared<FileCache>());

}  // namespace collsim
