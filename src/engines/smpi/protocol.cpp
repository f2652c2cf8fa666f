#include "engines/smpi/protocol.hpp"

#include <nlohmann/json.hpp>

#include "core/yaml.hpp"
#include "engines/workload.hpp"
#include "platform/platform_file.hpp"

namespace collsim::smpi {
namespace {

using nlohmann::json;

json encode_call(const Operation& operation, const Choice& choice) {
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

void decode_call(const json& from, Operation& operation, Choice& choice) {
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

Setting workload_entry(const Workload& workload) {
  Setting entry = workload.source();
  entry.key = "workload";
  return entry;
}

std::string dump(const json& value) { return value.dump(-1, ' ', false, json::error_handler_t::replace); }

}  // namespace

std::string encode(const Request& request) {
  const Job& job = request.job;
  json trials = json::array();
  for (const Trial& trial : request.trials) {
    trials.push_back({{"call", encode_call(trial.operation, trial.choice)},
                      {"type", trial.type->name},
                      {"op", trial.op},
                      {"values", trial.values}});
  }
  json all{{"platform", to_yaml(to_setting(job.machine->platform()))},
           {"library", to_yaml(job.library->source())},
           {"ranks", job.machine->placement().ranks()},
           {"ppn", job.machine->layout().ranks_per_node},
           {"nodes", job.machine->layout().nodes},
           {"call", job.choice.algorithm != nullptr ? encode_call(job.operation, job.choice) : json()},
           {"method", job.method},
           {"calls", job.calls},
           {"trials", trials}};
  if (job.most_rounds != all_rounds) all["rounds"] = job.most_rounds;
  if (job.workload) all["workload"] = to_yaml({.children = {workload_entry(*job.workload)}});
  return dump(all);
}

Request decode_request(const std::string& text) {
  const json from = json::parse(text);
  Request request;
  Job& job = request.job;
  job.library = std::make_shared<const Library>(parse_yaml("library", from.at("library")), "library");
  job.machine = std::make_shared<const Machine>(
      std::make_shared<const Platform>(read_platform(parse_yaml("platform", from.at("platform")))),
      Layout{from.at("ranks"), from.at("ppn"), from.at("nodes")}, job.library->eager_limits());
  job.method = from.at("method");
  job.calls = from.at("calls");
  job.most_rounds = from.value("rounds", all_rounds);
  if (!from.at("call").is_null()) {
    decode_call(from.at("call"), job.operation, job.choice);
    job.machine = job.loaded_machine();
  }
  if (from.contains("workload")) {
    job.workload = std::make_shared<const Workload>(parse_yaml("workload", from.at("workload")).at("workload"),
                                                    job.machine->placement(), job.library);
  }
  for (const json& entry : from.at("trials")) {
    Trial trial{.type = &find_datatype(entry.at("type").get<std::string>()),
                .op = entry.at("op"),
                .values = entry.at("values")};
    decode_call(entry.at("call"), trial.operation, trial.choice);
    request.trials.push_back(std::move(trial));
  }
  return request;
}

std::string encode(const Reply& reply) {
  json trials = json::array();
  for (const TrialResult& trial : reply.trials)
    trials.push_back({{"mistake", trial.mistake}, {"outputs", trial.outputs}, {"story", trial.story}});
  json laps = json::array();
  for (const Seconds lap : reply.timing.laps) laps.push_back(lap.value());
  return dump({{"laps", laps},
               {"error", reply.error},
               {"min", reply.timing.min.value()},
               {"max", reply.timing.max.value()},
               {"mean", reply.timing.mean.value()},
               {"messages", reply.timing.messages},
               {"trials", trials}});
}

Reply decode_reply(const std::string& text) {
  const json from = json::parse(text);
  Reply reply{from.at("error"),
              {Seconds(from.at("min").get<double>()), Seconds(from.at("max").get<double>()),
               Seconds(from.at("mean").get<double>()), from.at("messages")}};
  for (const json& lap : from.at("laps")) reply.timing.laps.emplace_back(lap.get<double>());
  for (const json& trial : from.at("trials"))
    reply.trials.push_back({trial.at("mistake"), trial.at("outputs"), trial.at("story")});
  return reply;
}

}  // namespace collsim::smpi
