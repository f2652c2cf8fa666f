#include <nlohmann/json.hpp>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "output/documents/documents.hpp"
#include "output/documents/phrases.hpp"
#include "output/documents/pieces.hpp"
#include "output/text_table.hpp"

namespace collsim {
namespace {

double share_in(const Profile& profile, Seconds time) {
  return profile.mean_time > Seconds(0) ? time / profile.mean_time : 0;
}

double mpi_share(const Profile& profile) {
  Seconds sum;
  for (const FunctionTime& function : profile.functions) sum += function.mean;
  return share_in(profile, sum);
}

std::optional<Collective> collective_of(const FunctionTime& function) {
  constexpr std::string_view prefix = "MPI_";
  if (!function.name.starts_with(prefix)) return std::nullopt;
  const std::optional<Collective> found = find_collective(function.name.substr(prefix.size()));
  return found && !traits(*found).pattern ? found : std::nullopt;
}

bool is_always_linear(const FunctionTime& function) { return function.name.ends_with("lltoallw"); }

std::string algorithms_in(const Profile& profile, const FunctionTime& function) {
  if (is_always_linear(function)) return "linear";
  std::vector<std::string> names;
  for (const AlgorithmUse& use : profile.algorithms) {
    if (collective_of(function) == find_collective(use.collective)) add_once(names, use.algorithm);
  }
  return join(names, "; ");
}

Sheet function_sheet(const Profile& profile) {
  return {
      .columns = {"function", "calls", "t_min_us", "t_max_us", "t_avg_us", "share", "algorithm", "simulated_us"},
      .rows = [&profile](const Sheet::Sink& sink) {
        for (const FunctionTime& function : profile.functions) {
          sink({cell(function.name), cell(function.calls), cell(function.min), cell(function.max), cell(function.mean),
                cell(share_in(profile, function.mean)), cell(algorithms_in(profile, function)), cell(profile.time)});
        }
      }};
}

std::string describe_computation(const ProgramRun& run) {
  return run.compute_factor > 0
             ? fmt::format("Computation took {} times this computer's CPU time, so it varies.", run.compute_factor)
             : "Computation took no time; --compute 1 counts it.";
}

/// What was and was not simulated.
std::vector<std::string> profile_notes(const ProgramRun& run, const Profile& profile) {
  std::vector<std::string> notes;
  if (!profile.algorithms.empty())
    notes.push_back(fmt::format("Collectives ran collsim's algorithms, as {} chooses them.", run.site.library->name()));
  for (const std::string& fallback : profile.fallbacks) notes.push_back(fallback_note(fallback));
  if (std::ranges::any_of(profile.algorithms,
                          [](const AlgorithmUse& use) { return is_nonblocking(parse_collective(use.collective)); }))
    notes.push_back(progress_note(run.site.machine->platform()));
  std::vector<std::string> others;
  for (const FunctionTime& function : profile.functions) {
    if (is_always_linear(function)) others.push_back(function.name);
  }
  if (!others.empty())
    notes.push_back(
        fmt::format("These calls used linear algorithms, regardless of the library: {}.", join(others, ", ")));
  notes.push_back(describe_computation(run));
  if (run.site.machine->platform().calibration)
    notes.emplace_back("The times of blocking collectives include the calibration's correction factors.");
  return notes;
}

Json profile_fields(const ProgramRun& run, const Profile& profile) {
  const Machine& machine = *run.site.machine;
  Json algorithms = Json::array();
  for (const AlgorithmUse& use : profile.algorithms) {
    algorithms.push_back({{"collective", use.collective},
                          {"ranks", use.ranks},
                          {"min_bytes", use.smallest.value()},
                          {"max_bytes", use.largest.value()},
                          {"calls", use.calls},
                          {"algorithm", use.algorithm}});
  }
  return {{"version", COLLSIM_VERSION},
          {"platform", machine.platform().name},
          {"built", machine.summary()},
          {"library", run.site.library->name()},
          {"ranks", machine.layout().ranks},
          {"ppn", machine.layout().ranks_per_node},
          {"simulated_us", profile.time / microsecond},
          {"mpi_share", mpi_share(profile)},
          {"algorithms", algorithms},
          {"notes", profile_notes(run, profile)}};
}

void write_profile_table(Prose& out, const ProgramRun& run, const Profile& profile) {
  const Machine& machine = *run.site.machine;
  out.gap();
  out.paragraph(fmt::format("collsim: {} on {} takes {} {}. Of that, {} is in MPI calls.",
                            printable(std::filesystem::path(run.words.front()).filename().string()),
                            counted(machine.layout().ranks, "rank"), format_time(profile.time),
                            setting_of(machine, *run.site.library), format_percent(mpi_share(profile))));
  TextTable functions({"<function", "calls", "t_min", "t_max", "t_avg", "share"});
  for (const FunctionTime& function : profile.functions) {
    functions.add({function.name, std::to_string(function.calls), format_time(function.min), format_time(function.max),
                   format_time(function.mean), format_percent(share_in(profile, function.mean))});
  }
  if (profile.functions.empty()) return;
  out.gap();
  out.table(functions);
}

void write_profile_details(Prose& out, const ProgramRun& run, const Profile& profile) {
  out.paragraph(machine_title(*run.site.machine));
  out.paragraph(
      "Calls are counted over all ranks. Times are totals per rank: the minimum, maximum and mean over the ranks.");
  out.gap();
  TextTable algorithms({"<collective", "ranks", "sizes", "calls", "<algorithm"});
  for (const AlgorithmUse& use : profile.algorithms) {
    algorithms.add({use.collective, std::to_string(use.ranks),
                    format_size(use.smallest) + (use.largest > use.smallest ? " to " + format_size(use.largest) : ""),
                    std::to_string(use.calls), use.algorithm});
  }
  if (!profile.algorithms.empty()) {
    out.table(algorithms);
    out.gap();
  }
  out.paragraphs(profile_notes(run, profile));
}

}  // namespace

Document document_of(const ExecResult& result) {
  const bool is_calibrated = result.run.site.machine->platform().calibration.has_value();
  Document document{.prose = [&](Prose& out) { write_profile_table(out, result.run, result.profile); },
                    .caveats = mapped(result.profile.fallbacks, fallback_note),
                    .trust = (is_calibrated ? "Calibrated. " : "Uncalibrated. ") + describe_computation(result.run),
                    .details = [&](Prose& out) { write_profile_details(out, result.run, result.profile); },
                    .sheet = function_sheet(result.profile),
                    .fields = [&] { return profile_fields(result.run, result.profile); }};
  add_notes(document.notes, profile_notes(result.run, result.profile));
  return document;
}

}  // namespace collsim
