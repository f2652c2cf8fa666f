#include "commands/progress.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace collsim::commands {
namespace {

constexpr Seconds long_wait{10};
/// The pace of less than this says little.
constexpr Seconds settling_time{2};
/// An announcement is corrected once it is off by this factor.
constexpr double notable_error = 2;

std::string format_wait(Seconds time) {
  const double seconds = time.value();
  return seconds < 100 ? fmt::format("{:.0f} s", std::max(1.0, seconds)) : fmt::format("{:.0f} min", seconds / 60);
}

/// A forecast is for a typical computer, and knows no shortcuts, so it only counts until the pace shows.
Seconds expected_total(const Progress& progress, Seconds spent) {
  constexpr double telling_share = 0.005;
  const Seconds forecast = progress.forecast.wall_time;
  const bool shows_pace = spent >= settling_time && progress.share_of_work > (forecast > spent ? telling_share : 0);
  return shows_pace ? spent / progress.share_of_work : std::max(forecast, spent);
}

}  // namespace

void ProgressDisplay::operator()(const Progress& progress) {
  const std::chrono::steady_clock::time_point now = std::chrono::steady_clock::now();
  if (!start_) start_ = now;
  show(progress, Seconds(std::chrono::duration<double>(now - *start_).count()));
}

void ProgressDisplay::announce(const Progress& progress, Seconds spent) {
  const Seconds total = expected_total(progress, spent);
  const bool is_first = announced_ == Seconds(0);
  const bool is_off = std::max(total / announced_, announced_ / total) > notable_error;
  const bool is_known = total > spent;
  if (is_first ? spent < settling_time || total <= long_wait || (is_known && total < spent + settling_time)
               : !is_off || spent < announced_at_ + std::max(long_wait, announced_at_))
    return;
  const std::string_view advice = is_first ? progress.forecast.advice : "";
  *out_ << fmt::format("note: {}{}{}\n",
                       !is_known  ? fmt::format("Still {} after {}.", progress.activity, format_wait(spent))
                       : is_first ? fmt::format("This will take about {}.", format_wait(total - spent))
                                  : fmt::format("This will now take about {} more.", format_wait(total - spent)),
                       advice.empty() ? "" : " ", advice);
  announced_ = total;
  announced_at_ = spent;
}

void ProgressDisplay::show(const Progress& progress, Seconds spent) {
  const bool is_running = progress.done < progress.total;
  if (is_running) announce(progress, spent);
  if (is_terminal_) {
    std::string line = fmt::format("{}: {} of {} done", progress.activity, progress.done, progress.total);
    if (spent > Seconds(1)) {
      const Seconds left = expected_total(progress, spent) - spent;
      line += left > Seconds(0) ? fmt::format(", about {} left", format_wait(left))
                                : fmt::format(", {} so far", format_wait(spent));
    }
    // The cursor returns to the start, so that a message overwrites the line.
    *out_ << fmt::format("{:<60}\r", is_running ? line : "") << std::flush;
  }
  if (!is_running) *this = ProgressDisplay(*out_, is_terminal_);
}

}  // namespace collsim::commands
