#pragma once

#include <coroutine>
#include <utility>

#include "collectives/step.hpp"

namespace collsim {

/// The steps of one rank, produced on demand by a coroutine. It may `co_yield` a Step, or other Steps to run in place.
/// Such a coroutine outlives its caller's temporaries, so it takes its arguments by value.
class Steps {
 public:
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  struct promise_type {
    promise_type* root = this;
    Handle parent;
    /// In the root: the innermost running coroutine, and what it last produced.
    Handle innermost;
    const Step* current = nullptr;
    /// For its steps, and for those of the coroutines inside it that have none of their own.
    Context context = Context::World;
    RequestId request = RequestId::None;

    template <typename Inner>
    void pass_scope_to(Inner& inner) const {
      if (inner.context == Context::World) inner.context = context;
      if (inner.request == RequestId::None) inner.request = request;
    }

    struct Enter {
      Handle inner;
      [[nodiscard]] bool await_ready() const noexcept { return !inner; }
      [[nodiscard]] Handle await_suspend(Handle outer) const noexcept {
        inner.promise().parent = outer;
        outer.promise().pass_scope_to(inner.promise());
        inner.promise().root = outer.promise().root;
        return outer.promise().root->innermost = inner;
      }
      void await_resume() const noexcept {}
    };
    struct Leave : std::suspend_always {
      [[nodiscard]] std::coroutine_handle<> await_suspend(Handle self) const noexcept {
        promise_type& promise = self.promise();
        if (promise.parent) return promise.root->innermost = promise.parent;
        promise.current = nullptr;
        return std::noop_coroutine();
      }
    };

    Steps get_return_object() { return Steps(innermost = Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    Leave final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(const Step& step) noexcept {
      if ((context != Context::World || request != RequestId::None) && step.concerns_messages()) pass_scope_to(step);
      root->current = &step;
      return {};
    }
    Enter yield_value(const Steps& inner) noexcept { return {inner.handle_}; }
    void return_void() {}
    void unhandled_exception() { throw; }
  };

  /// No steps.
  Steps() = default;
  Steps(Steps&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Steps& operator=(Steps&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Steps() {
    if (handle_) handle_.destroy();
  }

  /// The same steps, before the first is taken, in that context or as part of that request.
  [[nodiscard]] Steps in(Context context) && {
    if (handle_) handle_.promise().context = context;
    return std::move(*this);
  }
  [[nodiscard]] Steps in(RequestId request) && {
    if (handle_) handle_.promise().request = request;
    return std::move(*this);
  }

  /// The next step, valid until the next call; null at the end.
  const Step* next() {
    if (!handle_ || handle_.done()) return nullptr;
    handle_.promise().innermost.resume();
    return handle_.promise().current;
  }

 private:
  explicit Steps(Handle handle) : handle_(handle) {}

  Handle handle_;
};

[[nodiscard]] inline Steps one_after_the_other(Steps first, Steps second) {
  co_yield first;
  co_yield second;
}

/// Runs the branch beside the steps that follow, up to `step::join`, or else before them. It must give the same result
/// either way, and needs a context of its own.
[[nodiscard]] inline Steps beside(Steps branch) {
  const Step fork{.kind = Step::Kind::Fork, .branch = &branch};
  co_yield fork;
  co_yield branch;
}

}  // namespace collsim
