#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "collsim/collsim.hpp"
#include "collsim/inputs.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "recorder/log.h"

namespace collsim {
namespace {

namespace fs = std::filesystem;

/// Beside the recording that it will become, or that it will replace. It goes with all that it then holds.
class UnfinishedFolder {
 public:
  explicit UnfinishedFolder(const fs::path& target) {
    std::string name = target.string() + ".unfinished-XXXXXX";
    if (mkdtemp(name.data()) == nullptr)
      throw InputError("--output: cannot write beside {}: {}", printable(target.string()), std::strerror(errno));
    path_ = name;
  }
  UnfinishedFolder(const UnfinishedFolder&) = delete;
  UnfinishedFolder& operator=(const UnfinishedFolder&) = delete;
  ~UnfinishedFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

/// Only an earlier recording may be replaced.
void require_replaceable(const fs::path& folder) {
  std::error_code missing;
  if (!fs::exists(folder, missing)) return;
  const auto is_ours = [](const fs::directory_entry& entry) {
    const fs::path extension = entry.path().extension();
    if (entry.is_directory()) return false;
    return extension == ".def" || extension == ".evt" || entry.path().filename() == std::string(archive_name) + ".otf2";
  };
  const auto is_other = [&](const fs::directory_entry& entry) {
    return !is_ours(entry) && entry.path() != folder / archive_name;
  };
  if (!fs::is_directory(folder) ||
      (!fs::is_empty(folder) && !fs::exists(folder / (std::string(archive_name) + ".otf2"))) ||
      std::any_of(fs::recursive_directory_iterator(folder), {}, is_other))
    throw InputError("--output: {} exists, and holds something other than a recording; name a new folder",
                     printable(folder.string()));
}

/// By the launcher's real name, which is all that shows before the program runs. The recorder checks it then.
std::string family_of(const std::vector<std::string>& command) {
  for (const std::string& word : command) {
    std::error_code missing;
    const std::string real = fs::canonical(find_program(word).value_or(""), missing).filename();
    if (contains(real, "hydra") || contains(real, "mpich")) return "mpich";
  }
  return "openmpi";
}

std::string recorder_for(const RecordRequest& request, const Installation& installation) {
  const std::string name = request.recorder.value_or(family_of(request.command));
  const bool is_shipped = name == "openmpi" || name == "mpich";
  const std::string file =
      is_shipped ? installation.helper(fmt::format("recorder-{}.so", name)) : fs::absolute(name).string();
  if (std::error_code missing; !fs::is_regular_file(file, missing)) {
    throw InputError("--recorder: {}. Build one with: mpicc -O2 -shared -fPIC -o recorder.so {}/*.c",
                     is_shipped ? "this collsim was built without " + name
                                : quote(name) + " is neither openmpi, nor mpich, nor a file",
                     shell_word((installation.prefix() / "share/collsim/recorder").string()));
  }
  if (file.find_first_of(" :") != std::string::npos)
    throw InputError(
        "--recorder: LD_PRELOAD cannot name {}, which has a space or a colon; give a copy that is elsewhere",
        quote(file));
  return file;
}

}  // namespace

RecordResult run(const RecordRequest& request, const RequestContext& context) {
  const Inputs inputs(context);
  if (request.command.empty())
    throw InputError(
        "give the command that starts the program, as in: collsim record -o melt -- mpirun -np 8 ./program");
  if (request.folder.empty()) throw InputError("name a folder for the recording, with -o DIR");
  fs::path folder = fs::weakly_canonical(fs::absolute(request.folder));
  if (!folder.has_filename()) folder = folder.parent_path();
  require_replaceable(folder);
  const std::string recorder = recorder_for(request, inputs.installation());
  const UnfinishedFolder unfinished(folder);
  const fs::path logs = unfinished.path() / "logs";
  const fs::path archive = unfinished.path() / "archive";
  fs::create_directory(logs);
  const std::optional<std::string> preloaded = environment_variable("LD_PRELOAD");

  RecordResult result{.folder = request.folder};
  result.status = run_in_foreground(
      request.command, {{"LD_PRELOAD", preloaded ? recorder + ":" + *preloaded : recorder}, {COLLSIM_LOG_FOLDER, logs}},
      context.stop);
  try {
    const auto write = [&](const Monitor& monitor) { result.written = write_archive(logs, archive, monitor); };
    inputs.workers().doing("writing the recording").run({{.run = write, .steps = 1}});
  } catch (const InputError& error) {
    if (result.status == 0) throw InputError("there is no recording: {}", error.what());
    result.failure = error.what();
    return result;
  }
  require_replaceable(folder);
  std::error_code failure;
  const fs::path replaced = unfinished.path() / "replaced";
  if (fs::exists(folder)) fs::rename(folder, replaced, failure);
  if (!failure) fs::rename(archive, folder, failure);
  if (failure) {
    // Otherwise the earlier recording would go with the unfinished folder.
    std::error_code ignored;
    fs::rename(replaced, folder, ignored);
    throw InputError("--output: cannot write {}: {}", printable(folder.string()), failure.message());
  }
  return result;
}

}  // namespace collsim
