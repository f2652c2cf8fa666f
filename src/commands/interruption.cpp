#include "commands/interruption.hpp"

#include <semaphore.h>

#include <atomic>
#include <csignal>

namespace collsim::commands {
namespace {

// A signal handler may not request a stop itself, so it wakes a thread.
sem_t wake_watcher;
std::atomic<bool> was_interrupted;

void note_interruption(int signal) {
  std::signal(signal, SIG_DFL);
  was_interrupted = true;
  sem_post(&wake_watcher);
}

}  // namespace

Interruption::Interruption() : earlier_handler_(std::signal(SIGINT, SIG_IGN)) {
  sem_init(&wake_watcher, 0, 0);
  watcher_ = std::jthread([this] {
    while (sem_wait(&wake_watcher) != 0) {
    }
    if (was_interrupted) source_.request_stop();
  });
  // A job in the background of a script is meant to ignore it.
  if (earlier_handler_ != SIG_IGN) std::signal(SIGINT, note_interruption);
}

Interruption::~Interruption() {
  std::signal(SIGINT, earlier_handler_);
  sem_post(&wake_watcher);
}

void Interruption::pass_on() {
  if (was_interrupted) std::raise(SIGINT);
}

}  // namespace collsim::commands
