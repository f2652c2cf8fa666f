#include "programs/job.hpp"

#include <nlohmann/json.hpp>

#include "core/yaml.hpp"
#include "platform/platform_file.hpp"
#include "programs/recording/recorded_program.hpp"
#include "programs/recording/recording.hpp"
#include "programs/workload/workload.hpp"

namespace collsim {

using nlohmann::json;

json other_jobs_to_json(const Layout& layout) {
  json all = json::array();
  for (const OtherJob& other : layout.others())
    all.push_back({{"ranks", other.ranks},
                   {"ppn", other.ranks_per_node},
                   {"hosts", other.hosts},
                   {"workload", to_yaml(other.workload)}});
  return all;
}

json site_to_json(const Machine& machine, const Library& library) {
  return {{"prefix", machine.platform().installation.prefix()},
          {"platform", to_yaml(to_setting(machine.platform()))},
          {"library", to_yaml(library.source())},
          {"ranks", machine.layout().ranks},
          {"ppn", machine.layout().ranks_per_node},
          {"nodes", machine.layout().nodes},
          {"other_jobs", other_jobs_to_json(machine.layout())}};
}

Site read_site(const json& from) {
  const Installation installation(from.at("prefix").get<std::string>());
  std::vector<OtherJob> others;
  for (const json& other : from.at("other_jobs"))
    others.push_back(
        {other.at("ranks"), other.at("ppn"), other.at("hosts"), parse_yaml("workload", other.at("workload"))});
  return make_site(std::make_shared<const Platform>(
                       read_platform({.content = parse_yaml("platform", from.at("platform"))}, {}, installation)),
                   {.ranks = from.at("ranks"),
                    .ranks_per_node = from.at("ppn"),
                    .nodes = from.at("nodes"),
                    .other_jobs = std::make_shared<const std::vector<OtherJob>>(std::move(others))},
                   std::make_shared<const Library>(parse_yaml("library", from.at("library")), "library", installation));
}

json program_to_json(const Job& job) {
  const Program& program = *job.program;
  json all = program.to_json();
  all.update({{"rounds", program.most_rounds},
              {"turns", program.most_turns},
              {"segments", program.most_segments},
              {"stretches", program.most_stretches},
              {"compute", program.compute_factor},
              {"shifts", program.shifts_per_node},
              {"waits_at_once", program.waits_at_once},
              {"class_size", job.class_size}});
  return all;
}

Job read_job(const json& program, const Site& site) {
  Job job{.machine = site.machine, .class_size = program.at("class_size")};
  if (program.contains("recording")) {
    const std::shared_ptr<const Recording> recording =
        std::make_shared<const Recording>(program.at("recording").get<std::string>(), Monitor());
    job.program = RecordedProgram(recording, site.world, site.library);
  } else if (program.contains("workload")) {
    job.program = Workload(parse_yaml("workload", program.at("workload")), site.world, site.library);
  } else {
    BenchmarkLoop loop(site.world, site.library, Operation(), program.at("method"));
    read_call(program.at("call"), loop.operation, loop.choice);
    loop.calls = program.at("calls");
    loop.computation = Seconds(program.at("computation").get<double>());
    job.program = loop;
  }
  job.program->most_rounds = program.at("rounds");
  job.program->most_turns = program.at("turns");
  job.program->most_segments = program.at("segments");
  job.program->most_stretches = program.at("stretches");
  job.program->compute_factor = program.at("compute");
  job.program->shifts_per_node = program.at("shifts");
  job.program->waits_at_once = program.at("waits_at_once");
  return job;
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
