#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <type_traits>

#include "core/error.hpp"
#include "engines/smpi/exec/errors.hpp"
#include "engines/smpi/exec/loader.hpp"
#include "engines/smpi/exec/recorder.hpp"

// Makes a function fit to be called by the program: it runs inside a Pause, and no exception leaves it.
namespace collsim::smpi::exec {

/// A string literal as a template's argument, so that one function can be reported under several names.
template <std::size_t Size>
struct FunctionName {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays)
  constexpr FunctionName(const char (&text)[Size]) { std::ranges::copy(text, letters.begin()); }
  [[nodiscard]] constexpr std::string_view view() const { return letters.data(); }

  std::array<char, Size> letters{};
};

template <auto Function, FunctionName Name>
struct Paused;

template <typename Result, typename... Arguments, Result (*Function)(Arguments...), FunctionName Name>
struct Paused<Function, Name> {
  static inline Tally* tally = nullptr;

  static Result call(Arguments... arguments) {
    const Pause pause(tally);
    try {
      if constexpr (std::is_same_v<Result, int>) {
        // The handler runs outside the catch block: it may let other ranks run, and all share one thread.
        CallError error;
        try {
          return Function(arguments...);
        } catch (const CallError& thrown) {
          error = thrown;
        }
        return handle_error(error);
      } else {
        return Function(arguments...);
      }
    } catch (const InputError& error) {
      fail_in_call(Name.view(), error.what());
    }
  }
};

template <auto Function, FunctionName Name>
[[nodiscard]] Replacements::value_type untimed() {
  return {Name.view(), reinterpret_cast<void*>(&Paused<Function, Name>::call)};
}

/// With a row in the report.
template <auto Function, FunctionName Name>
[[nodiscard]] Replacements::value_type timed() {
  Paused<Function, Name>::tally = &tally_for(Name.view());
  return untimed<Function, Name>();
}

}  // namespace collsim::smpi::exec
