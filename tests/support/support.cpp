#include "support/support.hpp"

#include <fstream>
#include <map>
#include <random>
#include <sstream>

#include "core/text.hpp"
#include "measurements/read.hpp"
#include "platform/platform_file.hpp"

namespace collsim::test {

Platform make_platform(const std::string& name, const std::vector<std::string>& set) {
  std::vector<Override> overrides;
  overrides.reserve(set.size());
  for (const std::string& change : set) overrides.push_back(parse_override(change));
  return load_platform(name, overrides, {});
}

Job make_job(const JobSpec& spec) {
  static std::map<std::string, std::shared_ptr<const Library>> libraries;
  std::shared_ptr<const Library>& library = libraries[spec.library];
  if (!library) library = std::make_shared<const Library>(Library::load(spec.library, {}));
  const Site site = make_site(std::make_shared<const Platform>(make_platform(spec.platform, spec.set)),
                              {.ranks = spec.ranks, .ranks_per_node = spec.ppn}, library);
  const Operation operation{.collective = parse_collective(spec.collective), .bytes = spec.bytes, .root = spec.root};
  Job job{.machine = site.machine, .program = BenchmarkLoop(site.world, library, operation, spec.method)};
  job.loop().calls = spec.calls;
  job.loop().choice = spec.algorithm == "auto" ? library->choose(job.loop().shape())
                                               : parse_choice(operation.collective, spec.algorithm);
  return job;
}

Site site_of(const Job& job) {
  return {.machine = job.machine,
          .world = std::make_shared<const Communicator>(job.machine->shared_placement()),
          .library = job.program->library};
}

std::string input_error(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(no InputError was thrown)";
}

Measurements read_text(const std::string& text) {
  Measurements measurements;
  LineReader lines("paste.txt", text);
  read_measurements(lines, measurements);
  return measurements;
}

std::string file_text(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::string forum_file() { return COLLSIM_SOURCE "/validation/forum-fdr/imb-3.2.4.txt"; }

std::string case_file(const std::string& name) { return COLLSIM_SOURCE "/tests/cases/" + name; }

std::string replaced(std::string text, std::string_view part, std::string_view by) {
  for (std::size_t place = text.find(part); place != std::string::npos; place = text.find(part, place + by.size()))
    text.replace(place, part.size(), by);
  return text;
}

ProcessResult collsim(const std::string& arguments, std::string_view input) {
  std::vector<std::string> command{COLLSIM_BUILD "/bin/collsim"};
  for (const std::string_view word : split_words(arguments))
    command.push_back(word == "FORUM" ? forum_file() : word == "PLAIN_FDR" ? plain_fdr : std::string(word));
  return run_process(command, input);
}

nlohmann::json collsim_json(const std::string& arguments) {
  const ProcessResult result = collsim(arguments + " --format json");
  EXPECT_EQ(result.status, 0) << result.errors;
  return nlohmann::json::parse(result.output);
}

Scratch::Scratch()
    : folder_(std::filesystem::temp_directory_path() / fmt::format("collsim-test-{:08x}", std::random_device()())) {
  std::filesystem::create_directory(folder_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::write(const std::string& name, const std::string& content) const {
  std::ofstream(path(name), std::ios::binary) << content;
  return path(name);
}

std::vector<std::string> Scratch::files() const {
  std::vector<std::string> names;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder_))
    names.push_back(entry.path().filename().string());
  std::ranges::sort(names);
  return names;
}

}  // namespace collsim::test
