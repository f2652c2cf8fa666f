#include "engines/smpi/protocol.hpp"

#include <nlohmann/json.hpp>

#include "collectives/registry.hpp"
#include "collectives/transcript.hpp"
#include "programs/all_jobs.hpp"
#include "programs/job.hpp"

namespace collsim::smpi {
namespace {

using nlohmann::json;

std::string dump(const json& value) { return value.dump(-1, ' ', false, json::error_handler_t::replace); }

/// The child lacks the code of registered algorithms, so it gets their steps in all calls that `listen` makes.
std::string with_own_algorithms(json order, const std::function<void(Transcript&)>& listen) {
  std::string text = dump(order);
  const std::vector<const Algorithm*> own = registered_in(text);
  if (own.empty()) return text;
  for (const Algorithm* algorithm : own) {
    const auto [segment, radix, fanout, window] = algorithm->parameters;
    const Tuning& usual = algorithm->defaults;
    json& entry = order["algorithms"].emplace_back(
        json{{"name", algorithm->name},
             {"parameters", {segment, radix, fanout, window}},
             {"defaults", {usual.segment.value(), usual.radix, usual.fanout, usual.window}}});
    for (const Offer& offer : algorithm->offers) entry["offers"].push_back(offer.collective);
  }
  Transcript transcript;
  listen(transcript);
  for (auto& [call, steps] : transcript.steps) order["transcript"][call] = std::move(steps);
  return dump(order);
}

void register_own_algorithms(json& order) {
  static Transcript transcript;
  static const json algorithms = order.value("algorithms", json::array());
  for (const auto& [call, steps] : order["transcript"].items())
    transcript.steps[call] = std::move(steps.get_ref<std::string&>());
  for (const json& entry : algorithms) {
    const std::string_view name = entry.at("name").get_ref<const std::string&>();
    const json& has = entry.at("parameters");
    const json& usual = entry.at("defaults");
    Algorithm algorithm{.name = name,
                        .steps = [name](const Call& call) { return transcript.replay(name, call); },
                        .parameters = {has[0], has[1], has[2], has[3]},
                        .defaults = {Bytes(usual[0].get<std::int64_t>()), usual[1], usual[2], usual[3]}};
    for (const json& collective : entry.at("offers")) algorithm.offers.push_back({.collective = collective});
    register_algorithm(std::move(algorithm));
  }
}

}  // namespace

std::string encode(const Job& job) {
  const auto listen = [&](Transcript& transcript) {
    std::vector<Job> jobs = other_jobs_of(job);
    jobs.push_back(job);
    for (const Job& one : jobs) {
      for (int rank = 0; rank < one.program->world().size(); ++rank)
        transcript.listen_to([&] { return one.program->steps(one.machine.get(), rank); });
    }
  };
  return with_own_algorithms(
      {{"site", site_to_json(*job.machine, *job.program->library)}, {"program", program_to_json(job)}}, listen);
}

std::string encode(const Site& site, const std::vector<Trial>& trials) {
  json listed = json::array();
  for (const Trial& trial : trials) {
    listed.push_back({{"call", call_to_json(trial.operation, trial.choice)},
                      {"type", trial.type->name},
                      {"op", trial.op},
                      {"values", trial.values}});
  }
  const auto listen = [&](Transcript& transcript) {
    for (const Trial& trial : trials) {
      const Shape shape = trial.operation.shape(*site.world, *site.library);
      for (int rank = 0; rank < shape.ranks; ++rank)
        transcript.listen_to([&] { return perform(trial.choice, Call::of(shape, rank)); });
    }
  };
  return with_own_algorithms({{"site", site_to_json(*site.machine, *site.library)}, {"trials", listed}}, listen);
}

Order decode_order(const std::string& text) {
  json from = json::parse(text);
  register_own_algorithms(from);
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
