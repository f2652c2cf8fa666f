#include "engines/smpi/protocol.hpp"

#include <nlohmann/json.hpp>

#include "programs/job_json.hpp"

namespace collsim::smpi {
namespace {

using nlohmann::json;

std::string dump(const json& value) { return value.dump(-1, ' ', false, json::error_handler_t::replace); }

}  // namespace

std::string encode(const Job& job) {
  return dump({{"site", site_to_json(*job.machine, *job.program->library)}, {"program", program_to_json(job)}});
}

std::string encode(const Site& site, const std::vector<Trial>& trials) {
  json listed = json::array();
  for (const Trial& trial : trials) {
    listed.push_back({{"call", call_to_json(trial.operation, trial.choice)},
                      {"type", trial.type->name},
                      {"op", trial.op},
                      {"values", trial.values}});
  }
  return dump({{"site", site_to_json(*site.machine, *site.library)}, {"trials", listed}});
}

Order decode_order(const std::string& text) {
  const json from = json::parse(text);
  Order order{.site = read_site(from.at("site"))};
  order.job.machine = order.site.machine;
  if (from.contains("program")) {
    order.job = read_job(from.at("program"), order.site);
    return order;
  }
  for (const json& entry : from.at("trials")) {
    Trial trial{.type = &find_datatype(entry.at("type").get<std::string>()),
                .op = entry.at("op"),
                .values = entry.at("values")};
    read_call(entry.at("call"), trial.operation, trial.choice);
    order.trials.push_back(std::move(trial));
  }
  return order;
}

std::string encode(const Reply& reply) {
  json trials = json::array();
  for (const TrialResult& trial : reply.trials)
    trials.push_back({{"mistake", trial.mistake}, {"outputs", trial.outputs}, {"story", trial.story}});
  json phases = json::array();
  for (const Seconds time : reply.timing.phases) phases.push_back(time.value());
  return dump({{"phases", phases},
               {"error", reply.error},
               {"min", reply.timing.min.value()},
               {"max", reply.timing.max.value()},
               {"mean", reply.timing.mean.value()},
               {"messages", reply.timing.messages},
               {"batched", reply.timing.solver.used_tolerance},
               {"trials", trials}});
}

Reply decode_reply(const std::string& text) {
  const json from = json::parse(text);
  Reply reply{from.at("error"),
              {.min = Seconds(from.at("min").get<double>()),
               .max = Seconds(from.at("max").get<double>()),
               .mean = Seconds(from.at("mean").get<double>()),
               .messages = from.at("messages"),
               .solver = {.used_tolerance = from.at("batched")}}};
  for (const json& time : from.at("phases")) reply.timing.phases.emplace_back(time.get<double>());
  for (const json& trial : from.at("trials"))
    reply.trials.push_back({trial.at("mistake"), trial.at("outputs"), trial.at("story")});
  return reply;
}

}  // namespace collsim::smpi
