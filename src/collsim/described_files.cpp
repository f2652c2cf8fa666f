#include "collsim/described_files.hpp"

#include <filesystem>

#include <map>
#include "core/quantity.hpp"
#include "core/setting.hpp"
#include "core/text.hpp"
#include "measurements/bandwidths.hpp"
#include "platform/node/node_spec.hpp"
#include "platform/placement/host_list.hpp"
#include "platform/placement/placement.hpp"

namespace collsim {

void for_described_files(const std::string& flag, const std::vector<std::string>& entries,
                         const std::vector<std::string>& files,
                         const std::function<void(std::size_t, const std::string&)>& describe) {
  for (const std::string& given : entries) {
    const Setting place = flag_setting(flag, given.substr(given.rfind('=') + 1));
    if (!contains(given, "=")) place.fail(quote(given) + " is not FILE=VALUE");
    const std::filesystem::path file = given.substr(0, given.rfind('='));
    bool is_known = false;
    for (std::size_t nth = 0; nth < files.size(); ++nth) {
      const std::filesystem::path other = files[nth];
      std::error_code missing;
      if (other.filename() != file && !std::filesystem::equivalent(other, file, missing)) continue;
      place.as([&](const std::string& value) { describe(nth, value); });
      is_known = true;
    }
    if (!is_known) place.fail(fmt::format("{} is not among the files, or has no table", quote(file.string())));
  }
}

void describe_tables(const MeasuredRunsRequest& request, std::vector<MeasuredTable>& tables) {
  std::vector<std::string> files(tables.size());
  std::ranges::transform(tables, files.begin(), &MeasuredTable::file);
  for_described_files("--ranks-of", request.ranks_of, files, [&](std::size_t nth, const std::string& value) {
    MeasuredTable& table = tables[nth];
    const int ranks = parse_count(value, 1, max_ranks);
    const bool may_be_cut = table.tool == Tool::Nccl && !table.run->gpus.has_sure_ranks;
    if (table.ranks.value_or(ranks) != ranks && !may_be_cut) throw InputError("{} has {}", table.file, table.title());
    table.ranks = ranks;
    derive_times(table);
  });
  // The tables of one run go on sharing it.
  std::map<std::shared_ptr<const RunInfo>, std::shared_ptr<RunInfo>> described;
  const auto run_of = [&](std::size_t nth) -> RunInfo& {
    std::shared_ptr<RunInfo>& copy = described[tables[nth].run];
    if (!copy) copy = std::make_shared<RunInfo>(*tables[nth].run);
    tables[nth].run = copy;
    return *(described[copy] = copy);
  };
  for_described_files("--ppn-of", request.ppn_of, files, [&](std::size_t nth, const std::string& value) {
    RunInfo& run = run_of(nth);
    run.ranks_per_node = parse_count(value, 1, max_cores);
    run.is_placed_by_user = true;
  });
  for_described_files("--hosts-of", request.hosts_of, files, [&](std::size_t nth, const std::string& value) {
    static_cast<void>(expand_host_list(value));
    run_of(nth).hosts = value;
  });
}

}  // namespace collsim
