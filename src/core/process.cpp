#include "core/process.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "core/error.hpp"
#include "core/text.hpp"

namespace collsim {

Descriptor::~Descriptor() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool Descriptor::write_all(std::string_view content) const {
  if (descriptor_ < 0) return false;
  while (!content.empty()) {
    const ssize_t written = write(descriptor_, content.data(), content.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) content.remove_prefix(written);
  }
  return true;
}

std::string Descriptor::read_from_start() const {
  std::string content;
  std::array<char, 65536> chunk{};
  for (;;) {
    const ssize_t count = pread(descriptor_, chunk.data(), chunk.size(), static_cast<off_t>(content.size()));
    if (count <= 0) return content;
    content.append(chunk.data(), count);
  }
}

namespace {

/// Null ends it. It points into `words`.
std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

int wait_for(pid_t child, const std::stop_token& stop, int signal = SIGKILL) {
  {
    // The child is not collected while the callback exists, so its number cannot pass to another process.
    const std::stop_callback killer(stop, [child, signal] { kill(child, signal); });
    siginfo_t ended{};
    while (waitid(P_PID, child, &ended, WEXITED | WNOWAIT) < 0 && errno == EINTR) {
    }
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (stop.stop_requested()) throw Cancelled();
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/// The child gets input, output and errors on three descriptors in a row.
ProcessResult spawn(const std::vector<std::string>& command, std::string_view input, int first, bool diverts_output,
                    const std::stop_token& stop) {
  // Files in memory rather than pipes: neither side can block on the other, and a kill leaves nothing behind.
  const Descriptor in(memfd_create("input", MFD_CLOEXEC));
  const Descriptor out(memfd_create("output", MFD_CLOEXEC));
  const Descriptor err(memfd_create("errors", MFD_CLOEXEC));
  if (out.get() < 0 || err.get() < 0 || !in.write_all(input) || lseek(in.get(), 0, SEEK_SET) != 0) {
    throw InternalError("cannot prepare a child process: {}", std::strerror(errno));
  }
  std::vector<std::string> words = command;
  const std::vector<char*> arguments = pointers_to(words);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, in.get(), first);
  posix_spawn_file_actions_adddup2(&actions, out.get(), first + 1);
  posix_spawn_file_actions_adddup2(&actions, err.get(), first + 2);
  if (diverts_output) posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw InputError("cannot start {}: {}", command.front(), std::strerror(failure));

  const int status = wait_for(child, stop);
  return {.status = status, .output = out.read_from_start(), .errors = err.read_from_start()};
}

}  // namespace

ProcessResult run_process(const std::vector<std::string>& command, std::string_view input,
                          const std::stop_token& stop) {
  return spawn(command, input, STDIN_FILENO, false, stop);
}

ProcessResult run_attached(const std::vector<std::string>& command, std::string_view input, bool diverts_output,
                           const std::stop_token& stop) {
  return spawn(command, input, attached_input, diverts_output, stop);
}

int run_in_foreground(const std::vector<std::string>& command, const std::map<std::string, std::string>& variables,
                      const std::stop_token& stop) {
  std::vector<std::string> words = command;
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!variables.contains(std::string(*entry, std::strcspn(*entry, "=")))) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : variables) entries.push_back(fmt::format("{}={}", name, value));
  pid_t child = 0;
  const int failure = posix_spawnp(&child, command.front().c_str(), nullptr, nullptr, pointers_to(words).data(),
                                   pointers_to(entries).data());
  if (failure != 0) throw InputError("cannot start {}: {}", quote(command.front()), std::strerror(failure));
  return wait_for(child, stop, SIGTERM);
}

std::optional<std::string> find_program(const std::string& name) {
  std::vector<std::string_view> folders{"."};
  const std::string path = environment_variable("PATH").value_or("");
  if (!contains(name, "/")) append(folders, split(path, ':'));
  for (const std::string_view folder : folders) {
    const std::filesystem::path file =
        name.starts_with("./") ? std::filesystem::path(name) : std::filesystem::path(folder) / name;
    if (std::error_code missing; std::filesystem::is_regular_file(file, missing) && file.has_parent_path())
      return file.string();
  }
  return std::nullopt;
}

std::optional<std::string> environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

}  // namespace collsim
