#include "collectives/transcript.hpp"

#include <fmt/format.h>

#include <charconv>

#include "core/error.hpp"

namespace collsim {
namespace {

thread_local Transcript* listener = nullptr;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

class Listening {
 public:
  explicit Listening(Transcript* transcript) : before_(std::exchange(listener, transcript)) {}
  Listening(const Listening&) = delete;
  Listening& operator=(const Listening&) = delete;
  ~Listening() { listener = before_; }

 private:
  Transcript* before_;
};

/// All that an algorithm's steps can depend on.
std::string key_of_call(std::string_view algorithm, const Tuning& tuning, const Call& call) {
  std::size_t blocks = 0;
  if (!call.has_equal_blocks()) {
    const Blocks sent = call.sent_by(call.rank);
    const Blocks received = call.received_by(call.rank);
    for (int nth = 0; nth < call.ranks; ++nth)
      blocks = (31 * blocks + sent.size(nth).value()) * 31 + received.size(nth).value();
  }
  const auto place = [](Region region) { return fmt::format("{}+{}", index(region.buffer), region.offset.value()); };
  return fmt::format("{} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {}", algorithm, tuning.segment.value(),
                     tuning.radix, tuning.fanout, tuning.window, index(call.called()), call.ranks, call.total().value(),
                     call.element.value(), blocks, call.root, call.most_rounds, call.thinning.shifts_per_node,
                     index(call.communicator != nullptr ? call.communicator->context() : Context::World), call.rank,
                     index(call.peer(call.rank)), place(call.input), place(call.output), call.first_scratch);
}

/// In one order for writing and reading. `pass` takes a field's value, and gives the one that it is to have.
template <typename Pass>
void pass_fields(Step& step, Pass pass) {
  const auto whole = [&]<typename Field>(Field& field) {
    field = static_cast<Field>(static_cast<std::int64_t>(pass(static_cast<double>(static_cast<std::int64_t>(field)))));
  };
  std::apply([&](auto&... fields) { (whole(fields), ...); },
             std::tie(step.kind, step.synchronous, step.medium, step.expects_data, step.request, step.context, step.to,
                      step.from, step.weight.messages, step.weight.earlier));
  for (Region* region : {&step.source, &step.target, &step.operand}) {
    whole(region->buffer);
    for (Bytes* bytes : {&region->offset, &region->size})
      *bytes = Bytes(static_cast<std::int64_t>(pass(bytes->real())));
  }
  step.duration = Seconds(pass(step.duration.value()));
}

Steps read_steps(std::string_view text) {
  const auto read = [&text](double /*so_far*/ = 0) {
    double number = 0;
    text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), number).ptr + 1 - text.data());
    return number;
  };
  while (!text.empty()) {
    Step step;
    pass_fields(step, read);
    std::vector<std::pair<int, int>> moves(static_cast<std::size_t>(read()));
    Shuffle shuffle{.count = static_cast<int>(moves.size()),
                    .from = [&moves](int nth) { return moves[nth].first; },
                    .to = [&moves](int nth) { return moves[nth].second; }};
    if (!moves.empty()) {
      shuffle.block = Bytes(static_cast<std::int64_t>(read()));
      for (std::pair<int, int>& move : moves) move = {static_cast<int>(read()), static_cast<int>(read())};
      step.shuffle = &shuffle;
    }
    co_yield step;
  }
}

}  // namespace

Transcript* Transcript::listening() { return listener; }

void Transcript::listen_to(const std::function<Steps()>& make) {
  const Listening scope(this);
  Steps all = make();
  while (const Step* step = all.next()) {
    if (step->kind == Step::Kind::StartCall) listen_to([step] { return std::move(*step->branch); });
  }
}

void Transcript::keep(const Choice& wanted, const Call& call, Steps resolved) {
  const auto [entry, is_new] = steps.try_emplace(key_of_call(wanted.algorithm->name, wanted.tuning, call));
  if (!is_new) return;
  // Its parts are kept as steps of its own.
  const Listening scope(nullptr);
  const auto write = [&text = entry->second](double number) {
    fmt::format_to(std::back_inserter(text), "{} ", number);
    return number;
  };
  while (const Step* next = resolved.next()) {
    // SMPI runs a branch in place, and nobody has told the algorithm that its send ended first.
    if (next->kind == Step::Kind::Fork || (next->shuffle != nullptr && next->shuffle->count == 0)) continue;
    Step step = *next;
    if (step.kind == Step::Kind::WaitEither) step.kind = Step::Kind::WaitReceive;
    pass_fields(step, write);
    write(step.shuffle != nullptr ? step.shuffle->count : 0);
    if (step.shuffle == nullptr) continue;
    write(step.shuffle->block.real());
    for (int nth = 0; nth < step.shuffle->count; ++nth) {
      write(step.shuffle->from(nth));
      write(step.shuffle->to(nth));
    }
  }
}

Steps Transcript::replay(std::string_view algorithm, const Call& call) const {
  const auto found = steps.find(key_of_call(algorithm, call.tuning, call));
  if (found == steps.end()) throw InternalError("a call of {} is not in the transcript", algorithm);
  return read_steps(found->second);
}

}  // namespace collsim
