#pragma once

#include <map>
#include <optional>
#include <stop_token>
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
/// On a `stop`, it kills the program and throws Cancelled.
[[nodiscard]] ProcessResult run_process(const std::vector<std::string>& command, std::string_view input = {},
                                        const std::stop_token& stop = {});

inline constexpr int attached_input = 3;
inline constexpr int attached_output = 4;
inline constexpr int attached_errors = 5;
/// The same on those descriptors, for a child that shares this process's standard streams. With `diverts_output`, its
/// standard output is standard error.
[[nodiscard]] ProcessResult run_attached(const std::vector<std::string>& command, std::string_view input,
                                         bool diverts_output, const std::stop_token& stop);

/// Runs a command with this process's standard streams, and with those further variables. Returns its status. On a
/// `stop` it asks the command to end, since a launcher has children of its own to end, and throws Cancelled.
[[nodiscard]] int run_in_foreground(const std::vector<std::string>& command,
                                    const std::map<std::string, std::string>& variables, const std::stop_token& stop);
/// In the working folder, or else on the PATH.
[[nodiscard]] std::optional<std::string> find_program(const std::string& name);

/// Not while another thread may change the environment.
[[nodiscard]] std::optional<std::string> environment_variable(const std::string& name);

}  // namespace collsim
