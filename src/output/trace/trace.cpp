#include "output/documents/documents.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "core/quantity.hpp"
#include "output/json/json.hpp"
#include "platform/fabric/network.hpp"

namespace collsim {
namespace {

/// Viewers keep whole nanoseconds. Rounding the ends, not the length, keeps slices from overlapping.
std::int64_t nanoseconds(Seconds time) { return std::llround(time.value() * 1e9); }
double stamp(std::int64_t time) { return static_cast<double>(time) / 1000; }

class TraceWriter {
 public:
  TraceWriter(const JsonSink& sink, const Job& job) : sink_(sink), job_(job) {}

  void write(const Timeline& timeline) {
    name_tracks(timeline.ranks);
    std::vector<Timeline::Slice> slices = timeline.slices;
    // An enclosing slice has to come first.
    std::ranges::stable_sort(slices, {}, [](const Timeline::Slice& slice) {
      return std::pair(nanoseconds(slice.from), -nanoseconds(slice.until));
    });
    for (const Timeline::Slice& slice : slices) {
      Json more{{"dur", stamp(nanoseconds(slice.until) - nanoseconds(slice.from))}};
      if (slice.peer) more["args"] = {{"peer", *slice.peer}};
      emit("X", slice.name == "call" ? traits(job_.loop().operation.collective).title : slice.name, slice.rank,
           nanoseconds(slice.from), more);
    }
    for (std::size_t id = 0; id < timeline.messages.size(); ++id) write_message(timeline, id);
  }

 private:
  /// Perfetto gives the number 0 a meaning of its own.
  void emit(std::string_view phase, std::string_view name, Rank rank, std::int64_t time, const Json& more) {
    Json event{{"ph", phase},
               {"name", name},
               {"pid", 10'000'000 + job_.machine->placement().group_of(rank)},
               {"tid", index(rank) + 1},
               {"ts", stamp(time)}};
    event.update(more);
    sink_(event);
  }

  void name_tracks(const std::vector<Rank>& ranks) {
    std::set<NodeId> named;
    for (const Rank rank : ranks) {
      const NodeId node = job_.machine->placement().node_of(rank);
      if (named.insert(node).second)
        emit("M", "process_name", rank, 0, {{"args", {{"name", job_.machine->network().fabric.node(node).name}}}});
      emit("M", "thread_name", rank, 0, {{"args", {{"name", fmt::format("rank {}", index(rank))}}}});
    }
  }

  void write_message(const Timeline& timeline, std::size_t id) {
    const Timeline::Message& message = timeline.messages[id];
    const auto is_shown = [&](Rank rank) { return std::ranges::binary_search(timeline.ranks, rank); };
    const Rank owner = is_shown(message.from) ? message.from : message.to;
    const Json details{{"from", message.from},
                       {"to", message.to},
                       {"bytes", message.size.value()},
                       {"protocol", message.is_eager ? "eager" : "rendezvous"}};
    emit("b", "message", owner, nanoseconds(message.posted), {{"cat", "message"}, {"id", id}, {"args", details}});
    emit("e", "message", owner, nanoseconds(message.arrived), {{"cat", "message"}, {"id", id}});
    if (!is_shown(message.from) || !is_shown(message.to)) return;
    // An arrow's ends belong to the slices around them: the send before its post, and the wait before its end.
    emit("s", "message", message.from, std::max<std::int64_t>(0, nanoseconds(message.posted) - 1),
         {{"cat", "arrow"}, {"id", id}});
    emit("f", "message", message.to, std::max(nanoseconds(message.posted), nanoseconds(message.taken) - 1),
         {{"cat", "arrow"}, {"id", id}, {"bp", "e"}});
  }

  const JsonSink& sink_;
  const Job& job_;
};

}  // namespace

void write_trace(std::ostream& out, const RunResult& result) {
  if (!result.timeline) throw InternalError("the run has no timeline");
  const Timeline& timeline = *result.timeline;
  const Job& job = result.study->rows.front().prediction.job;
  const Json frame{{"displayTimeUnit", "ns"},
                   {"traceEvents", Json::array()},
                   {"otherData",
                    {{"version", COLLSIM_VERSION},
                     {"platform", job.machine->platform().name},
                     {"algorithm", to_string(resolve(job.loop().choice, job.loop().shape()))},
                     {"ranks", job.machine->placement().ranks()},
                     {"bytes", job.loop().operation.bytes.value()},
                     {"cut_at_us", to_json(cell(timeline.cut_at))}}}};
  write_streamed(out, frame, "traceEvents", [&](const JsonSink& sink) { TraceWriter(sink, job).write(timeline); });
}

}  // namespace collsim
