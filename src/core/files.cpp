#include "core/files.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/param.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <random>

#include "core/error.hpp"
#include "core/process.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

namespace fs = std::filesystem;

/// Holds back Ctrl-C while a temporary file exists.
class InterruptsHeld {
 public:
  InterruptsHeld() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  InterruptsHeld(const InterruptsHeld&) = delete;
  InterruptsHeld& operator=(const InterruptsHeld&) = delete;
  ~InterruptsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

[[noreturn]] void cannot_write(const fs::path& path, int cause) {
  throw InputError("{}: cannot be written: {}", path.string(), std::strerror(cause));
}

/// Links in /proc stand for open descriptors: /dev/stdout leads to one.
bool is_descriptor(const fs::path& link) {
  struct statfs folder{};
  return statfs(link.parent_path().c_str(), &folder) == 0 && folder.f_type == PROC_SUPER_MAGIC;
}

/// Devices, pipes and open descriptors are written in place: renaming over one would destroy what it has.
bool is_stream(const fs::path& target) {
  std::error_code ignored;
  return fs::is_other(fs::symlink_status(target, ignored)) || is_descriptor(target);
}

/// One of this process's own descriptors is shared, so that what else is written to it follows on.
int open_stream(const fs::path& target) {
  std::error_code ignored;
  const std::optional<std::int64_t> own = fs::equivalent(target.parent_path(), "/proc/self/fd", ignored)
                                              ? to_integer(target.filename().string())
                                              : std::nullopt;
  return own ? fcntl(static_cast<int>(*own), F_DUPFD_CLOEXEC, 0)
             : open(target.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
}

}  // namespace

fs::path target_of(const fs::path& path) {
  fs::path target = fs::absolute(path);
  std::error_code error;
  for (int links = 0; fs::is_symlink(target, error) && !is_descriptor(target); ++links) {
    if (links == MAXSYMLINKS) cannot_write(path, ELOOP);
    target = target.parent_path() / fs::read_symlink(target, error);
  }
  const fs::path folder = fs::weakly_canonical(target.parent_path(), error);
  return error ? target : folder / target.filename();
}

void require_writable(const fs::path& path) {
  const fs::path target = target_of(path);
  if (std::error_code ignored; fs::is_directory(target, ignored)) cannot_write(path, EISDIR);
  if (access((is_stream(target) ? target : target.parent_path()).c_str(), W_OK) != 0) cannot_write(path, errno);
}

void replace_file(const fs::path& path, std::string_view content) {
  require_writable(path);
  const fs::path target = target_of(path);
  if (is_stream(target)) {
    if (!Descriptor(open_stream(target)).write_all(content)) cannot_write(path, errno);
    return;
  }
  const fs::path temporary = target.parent_path() / fmt::format(".collsim-{:08x}.tmp", std::random_device()());
  const InterruptsHeld held;
  const Descriptor file(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (std::error_code missing; fs::exists(target, missing))
    fs::permissions(temporary, fs::status(target).permissions(), missing);
  if (!file.write_all(content) || fsync(file.get()) != 0 || rename(temporary.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    unlink(temporary.c_str());
    cannot_write(path, cause);
  }
}

}  // namespace collsim
