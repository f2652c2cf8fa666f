// Algorithms whose steps come from a Python generator. Simulations run in threads of their own, which take the GIL for
// a batch of steps at a time.

#include "python/algorithms.hpp"

#include <pybind11/stl.h>

#include <array>
#include <memory>
#include <set>

#include "collectives/registry.hpp"
#include "core/error.hpp"

namespace collsim::python {
namespace {

/// A step's kind, its two peers, and the buffer, offset and size of its three regions.
using Numbers = std::array<std::int64_t, 12>;

/// In the order of step.py.
constexpr std::array step_kinds{
    Step::Kind::Send,     Step::Kind::Receive,     Step::Kind::Exchange, Step::Kind::PostSend, Step::Kind::PostReceive,
    Step::Kind::WaitSend, Step::Kind::WaitReceive, Step::Kind::WaitAll,  Step::Kind::Copy,     Step::Kind::Reduce};

/// Any thread may drop it.
std::shared_ptr<pybind11::object> shared(pybind11::object object) {
  return {new pybind11::object(std::move(object)), [](pybind11::object* owned) {
            const std::unique_ptr<pybind11::object> last(owned);
            // The registry outlasts the interpreter.
            if (Py_IsInitialized() == 0) return static_cast<void>(last->release());
            const pybind11::gil_scoped_acquire gil;
            *last = pybind11::object();
          }};
}

/// Calls Python, whose exceptions must not outlive the GIL.
template <typename Action>
std::invoke_result_t<Action> in_python(Action action) {
  const pybind11::gil_scoped_acquire gil;
  try {
    return action();
  } catch (const pybind11::error_already_set& error) {
    throw InputError("{}", std::string(pybind11::str(error.value())));
  }
}

std::shared_ptr<pybind11::object> batches_for(const pybind11::object& start, const Call& call) {
  std::vector<std::int64_t> starts;
  if (!call.has_equal_blocks()) {
    for (int nth = 0; nth <= call.ranks; ++nth) starts.push_back(call.blocks.offset(nth).value());
  }
  return in_python([&] {
    return shared(start(call.rank, call.ranks, call.root, call.nodes(), call.element.value(), call.input.size.value(),
                        call.output.size.value(), call.total().value(), starts));
  });
}

/// Empty at the end.
std::vector<Numbers> next_batch(const pybind11::object& batches) {
  return in_python([&] { return batches.attr("__next__")().cast<std::vector<Numbers>>(); });
}

Step step_of(const Numbers& numbers, const Call& call) {
  const auto region = [&](std::size_t first) {
    const Bytes size(numbers[first + 2]);
    const std::int64_t buffer = numbers[first];
    const Region whole = buffer == 0   ? call.input
                         : buffer == 1 ? call.output
                                       : call.scratch(static_cast<int>(buffer - 2), size);
    return whole.part(Bytes(numbers[first + 1]), size);
  };
  return {.kind = step_kinds.at(numbers[0]),
          .to = call.peer(static_cast<int>(numbers[1])),
          .from = call.peer(static_cast<int>(numbers[2])),
          .source = region(3),
          .target = region(6),
          .operand = region(9)};
}

Steps generated_steps(std::shared_ptr<pybind11::object> start, Call call) {
  const std::shared_ptr<pybind11::object> batches = batches_for(*start, call);
  for (std::vector<Numbers> batch = next_batch(*batches); !batch.empty(); batch = next_batch(*batches)) {
    for (const Numbers& numbers : batch) co_yield step_of(numbers, call);
  }
}

}  // namespace

void register_generator(const std::string& name, const std::string& collective, bool keeps_order,
                        pybind11::function steps) {
  static std::set<std::string> names;
  const Collective offered = parse_collective(collective);
  if (offered == Collective::Alltoallv || traits(offered).pattern)
    throw InputError("an algorithm in Python cannot be for {}; write it in C++", traits(offered).name);
  forget_algorithm(name);
  register_algorithm({.name = *names.insert(name).first,
                      .offers = {{.collective = offered}},
                      .steps = [start = shared(std::move(steps))](Call call) { return generated_steps(start, call); },
                      .keeps_order = keeps_order});
}

}  // namespace collsim::python
