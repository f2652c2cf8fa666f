#include "programs/job_json.hpp"

#include <nlohmann/json.hpp>

#include "core/yaml.hpp"
#include "platform/platform_file.hpp"
#include "programs/workload.hpp"

namespace collsim {

using nlohmann::json;

json site_to_json(const Machine& machine, const Library& library) {
  return {{"platform", to_yaml(to_setting(machine.platform()))},
          {"library", to_yaml(library.source())},
          {"ranks", machine.layout().ranks},
          {"ppn", machine.layout().ranks_per_node},
          {"nodes", machine.layout().nodes}};
}

Site read_site(const json& from) {
  return make_site(
      std::make_shared<const Platform>(read_platform(parse_yaml("platform", from.at("platform")))),
      {.ranks = from.at("ranks"), .ranks_per_node = from.at("ppn"), .nodes = from.at("nodes")},
      std::make_shared<const Library>(parse_yaml("library", from.at("library")), "library", Installation()));
}

std::unique_ptr<const Program> read_program(const json& from, const Site& site) {
  if (from.contains("workload")) {
    std::unique_ptr<Workload> workload = std::make_unique<Workload>(
        parse_yaml("workload", from.at("workload")).at("workload"), site.world, site.library);
    workload->limit_replay(from.at("rounds"), from.at("turns"));
    workload->waits_at_once = from.at("waits_at_once");
    return workload;
  }
  std::unique_ptr<BenchmarkLoop> loop =
      std::make_unique<BenchmarkLoop>(site.world, site.library, Operation(), from.at("method"));
  read_call(from.at("call"), loop->operation, loop->choice);
  loop->calls = from.at("calls");
  loop->most_rounds = from.at("rounds");
  loop->computation = Seconds(from.at("computation").get<double>());
  return loop;
}

json call_to_json(const Operation& operation, const Choice& choice) {
  json counts = json::array();
  for (const std::vector<Bytes>& row : operation.counts ? operation.counts->rows() : Counts::Rows()) {
    json& sizes = counts.emplace_back(json::array());
    for (const Bytes size : row) sizes.push_back(size.value());
  }
  return {{"collective", operation.collective},
          {"bytes", operation.bytes.value()},
          {"root", operation.root},
          {"vector", operation.bytes_are_vector},
          {"counts", counts},
          {"element", operation.element.value()},
          {"algorithm", to_string(choice)}};
}

void read_call(const json& from, Operation& operation, Choice& choice) {
  operation = {.collective = from.at("collective"),
               .bytes = Bytes(from.at("bytes").get<std::int64_t>()),
               .root = from.at("root"),
               .bytes_are_vector = from.at("vector"),
               .element = Bytes(from.at("element").get<std::int64_t>())};
  Counts::Rows rows;
  for (const json& sizes : from.at("counts")) {
    rows.emplace_back();
    for (const json& size : sizes) rows.back().emplace_back(size.get<std::int64_t>());
  }
  if (!rows.empty()) operation.counts = std::make_shared<const Counts>(std::move(rows));
  choice = parse_choice(operation.collective, from.at("algorithm").get<std::string>());
}

}  // namespace collsim
