#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "analysis/scenario.hpp"
#include "analysis/validate/validate.hpp"
#include "collsim/context.hpp"
#include "collsim/requests.hpp"
#include "core/installation.hpp"
#include "measurements/measurements.hpp"

// How the commands read their requests. Each function throws InputError, naming the flag.
namespace collsim {

template <typename Parser>
[[nodiscard]] std::optional<std::invoke_result_t<Parser, const std::string&>> parsed(
    std::string flag, const std::optional<std::string>& text, Parser parser) {
  if (!text) return std::nullopt;
  return flag_setting(std::move(flag), *text).as(parser);
}
[[nodiscard]] std::optional<int> in_range(std::string flag, std::optional<int> count, int least, int most);
[[nodiscard]] std::vector<int> in_range(const std::string& flag, const std::vector<int>& counts, int most);
[[nodiscard]] std::optional<double> in_range(std::string flag, std::optional<double> share);
[[nodiscard]] std::vector<Bytes> in_range(const std::string& flag, const std::vector<Bytes>& sizes);
[[nodiscard]] std::optional<Seconds> in_range(std::string flag, std::optional<Seconds> time);
/// The name of one of Slurm's MPI plugins, which is then safe in a script. Empty if there is none.
[[nodiscard]] std::string slurm_plugin(const std::optional<std::string>& name);
/// `ppn`, or else the platform's own.
[[nodiscard]] int ranks_per_node_for(const Platform& platform, std::optional<int> ppn);
/// The request in the keys of a scenario file.
[[nodiscard]] Setting scenario_settings(const ScenarioRequest& request);

/// For a flag that says something about one file, as `FILE=VALUE`: calls `describe` with each entry's value, for each
/// place in `files` that the entry names.
void for_described_files(const std::string& flag, const std::vector<std::string>& entries,
                         const std::vector<std::string>& files,
                         const std::function<void(std::size_t, const std::string&)>& describe);

/// Applies `--ranks-of`, `--ppn-of` and `--hosts-of`.
void describe_tables(const MeasuredRunsRequest& request, std::vector<MeasuredTable>& tables);

/// Loads what one request names, and guards each such file against the outputs.
class Inputs {
 public:
  explicit Inputs(const RequestContext& context);

  [[nodiscard]] const Installation& installation() const { return installation_; }
  [[nodiscard]] const std::shared_ptr<FileCache>& cache() const { return cache_; }
  [[nodiscard]] Workers workers() const;
  void note(std::string text, Note::Kind kind = Note::Kind::Remark) const;

  // The files that the command reads and writes. An output may be neither an input nor another output, under any name.
  void add_input(const std::filesystem::path& file);
  void add_output(const OutputFile& output);

  /// `set`, and the fields that stand for platform keys.
  [[nodiscard]] std::vector<Override> overrides(const PlatformRequest& request);
  [[nodiscard]] Platform platform(const std::optional<std::string>& name, const std::vector<Override>& overrides);
  /// With a note if its hosts need one.
  [[nodiscard]] Platform platform(const PlatformRequest& request);
  /// The known fabric or GPU that the user names, also as `--set fabric.link=OPA`, which then becomes its rate.
  [[nodiscard]] std::optional<std::string> hardware(const std::optional<std::string>& name,
                                                    PlatformRequest& request) const;
  /// The file of that library.
  [[nodiscard]] std::optional<std::string> library(const std::optional<std::string>& name);
  [[nodiscard]] Scenario scenario(const ScenarioRequest& request);
  /// Whether files that only show a run that failed will do.
  enum class Tables : bool { Required, Optional };
  /// Passes the readers' warnings on as notes.
  [[nodiscard]] Measurements measurements(const ReadRequest& request, Tables tables = Tables::Required);
  [[nodiscard]] ValidateOptions run_settings(MeasuredRunsRequest request, const Measurements& measurements);

 private:
  void note_unused_keys(const Platform& platform) const;
  /// Guards its files, and says what there is to say about them.
  void take_files_of(const Platform& platform);

  const RequestContext& context_;
  Installation installation_;
  std::vector<std::filesystem::path> inputs_;
  std::vector<OutputFile> outputs_;
  std::shared_ptr<FileCache> cache_ = std::make_shared<FileCache>(workers());
};

}  // namespace collsim
