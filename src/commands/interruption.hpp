#pragma once

#include <stop_token>
#include <thread>

namespace collsim::commands {

/// While it exists, the first Ctrl-C asks the work to stop instead of ending the process. Only one may exist at a time.
class Interruption {
 public:
  Interruption();
  ~Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }
  /// If there was a Ctrl-C, ends the process as that would have.
  static void pass_on();

 private:
  std::stop_source source_;
  std::jthread watcher_;
  void (*earlier_handler_)(int);
};

}  // namespace collsim::commands
