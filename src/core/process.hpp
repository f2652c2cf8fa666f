#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace collsim {

/// Owns a file descriptor, which may be the -1 of a failed open.
class Descriptor {
 public:
  explicit Descriptor(int descriptor) : descriptor_(descriptor) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] int get() const { return descriptor_; }
  /// False, with errno set, if not all of it could be written.
  [[nodiscard]] bool write_all(std::string_view content) const;
  [[nodiscard]] std::string read_from_start() const;

 private:
  int descriptor_;
};

struct ProcessResult {
  /// The exit status, or 128 plus the signal that ended it.
  int status = 0;
  std::string output;
  std::string errors;
};

/// Runs a program to its end, without a shell and without files on disk. Throws InputError if it cannot be started.
[[nodiscard]] ProcessResult run_process(const std::vector<std::string>& command, std::string_view input = {});

}  // namespace collsim
