#pragma once

#include <stop_token>
#include <thread>

#include "collsim/context.hpp"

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

/// Gives `work` a context that Ctrl-C stops, unless the front end has its own way. If `work` then returns all the same,
/// the caller passes the interruption on.
template <typename Work>
auto until_interrupted(RequestContext context, Work work) {
  if (context.stop.stop_possible()) return work(context);
  try {
    const Interruption interruption;
    context.stop = interruption.token();
    return work(context);
  } catch (const Cancelled&) {
    Interruption::pass_on();
    throw;
  }
}

}  // namespace collsim::commands
