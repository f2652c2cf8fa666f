#include "engines/smpi/executable.hpp"

#include <csignal>
#include <cstring>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "engines/smpi/protocol.hpp"

namespace collsim {
namespace {

/// Linux allows a process 65,530 mappings. A rank's copy of the program takes six, and a guarded stack two more.
constexpr int most_guarded_ranks = 7000;

Profile decode_profile(const std::string& text) {
  const nlohmann::json from = nlohmann::json::parse(text);
  const auto time = [](const nlohmann::json& number) { return Seconds(number.get<double>()); };
  const auto size = [](const nlohmann::json& number) { return Bytes(number.get<std::int64_t>()); };
  Profile profile{.end = from.at("end"),
                  .cause = printable(from.at("cause").get<std::string>()),
                  .time = time(from.at("time")),
                  .mean_time = time(from.at("mean"))};
  for (const nlohmann::json& row : from.at("functions"))
    profile.functions.push_back({row[0], row[1], time(row[2]), time(row[3]), time(row[4])});
  for (const nlohmann::json& row : from.at("algorithms"))
    profile.algorithms.push_back({row[0], row[1], row[2], size(row[3]), size(row[4]), row[5]});
  profile.fallbacks = from.at("fallbacks");
  return profile;
}

/// For a child that gave no answer.
std::string cause_of_death(const ProcessResult& child) {
  if (child.status == 128 + SIGKILL)
    return "it was killed, probably for lack of memory; all ranks share this computer's memory";
  if (child.status > 128) return fmt::format("a rank crashed: {}", strsignal(child.status - 128));
  return fmt::format("a rank ended the whole process, with status {}", child.status);
}

/// SMPI aborts on a mistake in a call, and in a function that it lacks. Its log says which.
void explain_abort(Profile& profile, std::string_view log) {
  constexpr std::string_view lacking = "Not yet implemented: P";
  const std::string_view reason = log.substr(0, std::min(log.find('\n'), log.find(". Please contact")));
  if (reason.starts_with(lacking)) {
    profile = {Profile::End::Refused, fmt::format("{} is not supported: SimGrid's SMPI does not implement it",
                                                  printable(reason.substr(lacking.size())))};
  } else if (!reason.empty()) {
    profile.cause += ". SMPI says: " + printable(reason);
  }
}

}  // namespace

std::string encode(const ProgramRun& run) {
  // Arguments need not be UTF-8, so they are not in the JSON. None holds a zero byte.
  return fmt::format("{}{}{}{}{}", smpi::encode(run.site), '\0', run.compute_factor, '\0', join(run.words, {"\0", 1}));
}

ProgramRun decode_program_run(const std::string& text) {
  std::vector<std::string> parts(1);
  for (const char letter : text) {
    if (letter == '\0') {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return {.site = smpi::decode_order(parts.at(0)).site,
          .words = {parts.begin() + 2, parts.end()},
          .compute_factor = to_real(parts.at(1)).value_or(0)};
}

std::string encode(const Profile& profile) {
  nlohmann::json functions = nlohmann::json::array();
  for (const FunctionTime& row : profile.functions)
    functions.push_back({row.name, row.calls, row.min.value(), row.max.value(), row.mean.value()});
  nlohmann::json algorithms = nlohmann::json::array();
  for (const AlgorithmUse& row : profile.algorithms)
    algorithms.push_back(
        {row.collective, row.algorithm, row.ranks, row.smallest.value(), row.largest.value(), row.calls});
  const nlohmann::json all{{"end", profile.end},
                           {"cause", profile.cause},
                           {"time", profile.time.value()},
                           {"mean", profile.mean_time.value()},
                           {"functions", functions},
                           {"algorithms", algorithms},
                           {"fallbacks", profile.fallbacks}};
  return all.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Profile run_program_on_smpi(const ProgramRun& run, bool diverts_output, const Monitor& monitor) {
  const Installation& installation = run.site.machine->platform().installation;
  const int ranks = run.site.machine->placement().ranks();
  if (ranks > most_program_ranks)
    throw InputError("--ranks: a program runs on at most {} ranks; a workload has no such limit", most_program_ranks);
  const ProcessResult child =
      run_attached({installation.helper("smpi-exec-launcher"), installation.helper("smpi-exec.so"),
                    fmt::format("--log=root.app:file:/proc/self/fd/{}", attached_errors), "--log=root.fmt:%m%n",
                    // SMPI's own pause after a poll that finds nothing is 100 us.
                    fmt::format("--cfg=smpi/test:{}", poll_time.value()),
                    fmt::format("--cfg=contexts/guard-size:{}", ranks > most_guarded_ranks ? 0 : 1)},
                   encode(run), diverts_output, monitor.stop);
  Profile profile =
      child.output.empty() ? Profile{Profile::End::Failed, cause_of_death(child)} : decode_profile(child.output);
  if (contains(profile.cause, "crashed")) explain_abort(profile, trim(child.errors));
  if (profile.end == Profile::End::Refused) throw InputError("{}", profile.cause);
  return profile;
}

}  // namespace collsim
