#include "measurements/read.hpp"

#include <absl/strings/str_replace.h>

#include "core/text.hpp"
#include "core/yaml.hpp"
#include "platform/placement/placement.hpp"

namespace collsim {
namespace {

/// On one line; `otherwise` for a value that is absent, null or empty.
std::string value_of(const Setting& map, std::string_view key, std::string_view otherwise = "N/A") {
  const Setting* found = map.find(key);
  return found == nullptr || found->text.empty() ? std::string(otherwise) : printable(found->text);
}

int count_of(const Setting& map, std::string_view key, int otherwise, int most) {
  const Setting* found = map.find(key);
  return found == nullptr ? otherwise : found->as_count(0, most);
}

/// The list has only the first GPU of each process.
std::string device_lines(const Setting& config) {
  const int gpus =
      std::min(max_gpus, count_of(config, "nthreads", 1, max_gpus) * count_of(config, "ngpus", 1, max_gpus));
  const Setting* devices = config.find("devices");
  if (devices == nullptr) return {};
  if (std::ssize(devices->children) * gpus > max_ranks) devices->fail(fmt::format("more than {} GPUs", max_ranks));
  std::string text;
  int rank = 0;
  for (const Setting& process : devices->children) {
    for (int gpu = 0; gpu < gpus; ++gpu) {
      text += fmt::format("# Rank {} Group {} Pid 0 on {} device {} [0] {}\n", rank++, value_of(process, "group", "0"),
                          value_of(process, "hostname"), count_of(process, "device", 0, max_gpus) + gpu,
                          value_of(process, "device_info", ""));
    }
  }
  return text;
}

std::string nccl_tests_text(const Setting& root) {
  const Setting& config = root.at("config");
  std::string text = fmt::format("# nccl-library={}\n", value_of(root, "nccl_version"));
  if (const Setting* arguments = root.find("args"); arguments != nullptr && !arguments->children.empty()) {
    const std::string& program = arguments->children.front().text;
    if (contains(program, "_perf"))
      text += fmt::format("# Collective test starting: {}\n", printable(program.substr(program.rfind('/') + 1)));
  }
  text += fmt::format("# nThread 1 maxBytes {} iters: {} agg iters: {}\n", value_of(config, "maximum_bytes"),
                      value_of(config, "iterations"), value_of(config, "aggregated_iterations"));
  const std::string blocking = value_of(config, "blocking_collectives", "false");
  if (blocking != "false" && blocking != "0") text += "# Blocking Enabled\n";
  text += device_lines(config);
  const std::vector<Setting>& results = root.at("results").children;
  const bool has_cpu_times = !results.empty() && results.front().find_dotted("out_of_place.cpu_time") != nullptr;
  text += fmt::format("# size count type redop root {0} algbw busbw #wrong {0} algbw busbw #wrong\n",
                      has_cpu_times ? "cputime" : "time");
  for (const Setting& result : results) {
    text += fmt::format("{} {} {} {} {}", value_of(result, "size"), value_of(result, "count"), value_of(result, "type"),
                        value_of(result, "redop", "none"), value_of(result, "root", "-1"));
    for (const std::string_view call : {"out_of_place", "in_place"}) {
      const Setting* found = result.find(call);
      const Setting& figures = found != nullptr ? *found : result.at("out_of_place");
      for (const std::string_view key : {has_cpu_times ? "cpu_time" : "time", "alg_bw", "bus_bw", "nwrong"})
        text += " " + value_of(figures, key);
    }
    text += '\n';
  }
  if (const Setting* bounds = root.find("out_of_bounds"))
    text += fmt::format("# Out of bounds values : {}\n", value_of(*bounds, "okay") == "false" ? "FAILED" : "OK");
  if (const Setting* errors = root.find("errors")) {
    for (const Setting* error : errors->items()) text += printable(error->text) + '\n';
  }
  return text;
}

std::string perftest_text(const Setting& root) {
  const Setting& about = root.at("test_info");
  const Setting& results = root.at("results");
  const std::string title = absl::StrReplaceAll(value_of(about, "test"), {{"RDMA_", "RDMA_"}, {"_", " "}});
  const std::string head = fmt::format("{}\nDevice : {}\nLink type : {}\n", title, value_of(about, "Device"),
                                       value_of(about, "Link_type", ""));
  const std::string start = value_of(results, "MsgSize") + " " + value_of(results, "n_iterations", "1");
  if (results.find("BW_average") == nullptr) {
    return fmt::format("{}#bytes #iterations t_typical[usec]\n{} {}\n---\n", head, start,
                       value_of(results, results.find("t_typical") != nullptr ? "t_typical" : "t_avg"));
  }
  // The file names no unit, but the message rate, in millions a second, shows whether it is gigabits.
  const auto number = [&](std::string_view key) { return to_real(results.at(key).text).value_or(0); };
  const bool is_gigabits = number("BW_average") < 0.1 * number("MsgSize") * number("MsgRate");
  return fmt::format("{}#bytes #iterations BW average[{}]\n{} {}\n---\n", head, is_gigabits ? "Gb/sec" : "MiB/sec",
                     start, value_of(results, "BW_average"));
}

}  // namespace

std::optional<std::string> json_as_text(const std::string& file, const std::string& json) {
  const bool is_nccl = contains(json, "\"nccl_version\"");
  if (!is_nccl && !contains(json, "test_info")) return std::nullopt;
  // JSON is YAML but for its surrogate pairs, and so is the looser text that older versions of perftest write.
  const Setting root =
      parse_yaml(file, absl::StrReplaceAll(json.substr(0, json.rfind('}') + 1), {{"\\ud", "\\u0"}, {"\\uD", "\\u0"}}));
  return is_nccl ? nccl_tests_text(root) : perftest_text(root);
}

}  // namespace collsim
