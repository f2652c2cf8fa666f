#include "analysis/sweep/store.hpp"

#include <algorithm>

#include "core/files.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"
#include "simulation/model_version.hpp"

namespace collsim {

void RunStore::prepare() const {
  std::error_code error;
  std::filesystem::create_directories(runs_, error);
  if (error) throw InputError("cannot make the folder {}: {}", printable(runs_.string()), error.message());
  require_writable(runs_ / "run.yaml");
}

std::optional<RunRecord> RunStore::find(const std::string& key) const {
  const std::filesystem::path file = runs_ / (key + ".yaml");
  std::error_code error;
  if (!std::filesystem::exists(file, error)) return std::nullopt;
  Setting stored;
  try {
    stored = load_yaml(file);
  } catch (const InputError&) {
    return std::nullopt;
  }
  if (stored.find("format_version") != nullptr) stored.require_format_version(sweep_format_version);
  try {
    // The key comes last in the file, so one that was cut short lacks it.
    if (stored.at("key").as_text() != key) return std::nullopt;
    RunRecord record{.algorithm = stored.at("algorithm").as_text(),
                     .t_min = stored.at("t_min").as(parse_time),
                     .t_max = stored.at("t_max").as(parse_time),
                     .t_avg = stored.at("t_avg").as(parse_time),
                     .bottleneck = stored.at("bottleneck").as_text()};
    stored.read("t_low", record.t_low, parse_time);
    stored.read("t_high", record.t_high, parse_time);
    stored.read("t_balanced", record.t_balanced, parse_time);
    stored.read("bound", record.bound, parse_time);
    stored.read("spread", record.spread, parse_time);
    stored.read("communication_share", record.communication_share, parse_fraction);
    stored.read("correction", record.correction, [](std::string_view text) { return to_real(text).value_or(1); });
    stored.read("evidence", record.evidence, parse_fraction);
    if (const Setting* step = stored.find("longest_step")) record.longest_step = step->text;
    if (const Setting* draws = stored.find("draws")) {
      for (const Setting* time : draws->items()) record.draws.push_back(time->as(parse_time));
    }
    return record;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void RunStore::save(const std::string& key, const RunRecord& record) const {
  Setting stored;
  stored.put("format_version", sweep_format_version);
  stored.put("algorithm", record.algorithm);
  stored.put("bottleneck", record.bottleneck);
  const auto put = [&](std::string_view name, std::optional<Seconds> time) {
    if (time) stored.assign(name, text_setting(fmt::format("{}s", time->value())));
  };
  put("t_min", record.t_min);
  put("t_max", record.t_max);
  put("t_avg", record.t_avg);
  put("t_low", record.t_low);
  put("t_high", record.t_high);
  put("t_balanced", record.t_balanced);
  put("bound", record.bound);
  put("spread", record.spread);
  if (record.communication_share) stored.put("communication_share", *record.communication_share);
  if (record.evidence > 0) {
    stored.put("correction", record.correction);
    stored.put("evidence", record.evidence);
  }
  if (!record.longest_step.empty()) stored.put("longest_step", record.longest_step);
  std::vector<std::string> draws = mapped(record.draws, [](Seconds time) { return fmt::format("{}s", time.value()); });
  if (!draws.empty()) stored.assign("draws", list_setting(draws));
  stored.put("key", key);
  replace_file(runs_ / (key + ".yaml"), to_yaml(stored));
}

std::int64_t RunStore::count_of_other_models() const {
  std::int64_t count = 0;
  std::error_code missing;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(runs_, missing)) {
    if (entry.path().extension() == ".yaml" &&
        !entry.path().filename().string().starts_with(fmt::format("{}-", model_version)))
      ++count;
  }
  return count;
}

}  // namespace collsim
