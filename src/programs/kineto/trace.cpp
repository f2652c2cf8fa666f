#include "programs/kineto/trace.hpp"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_split.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <istream>
#include <memory>
#include <nlohmann/json.hpp>

#include "core/quantity.hpp"
#include "core/setting.hpp"
#include "core/text.hpp"
#include "platform/placement/placement.hpp"

namespace collsim::kineto {
namespace {

using nlohmann::json;

constexpr int most_levels = 32;

/// zlib reads a file that is not compressed as it is.
class Unzipped : public std::streambuf {
 public:
  explicit Unzipped(const std::filesystem::path& path) : file_(gzopen(path.c_str(), "rb"), gzclose) {}
  [[nodiscard]] bool is_open() const { return file_ != nullptr; }

 protected:
  int_type underflow() override {
    const int count = is_open() ? gzread(file_.get(), buffer_.data(), static_cast<unsigned>(buffer_.size())) : 0;
    setg(buffer_.data(), buffer_.data(), buffer_.data() + std::max(0, count));
    return count > 0 ? traits_type::to_int_type(buffer_.front()) : traits_type::eof();
  }

 private:
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::array<char, 1 << 16> buffer_{};
};

/// A scenario may be JSON too, but has neither of the keys that a trace starts with.
bool is_trace(const std::filesystem::path& file) {
  if (!file.string().ends_with(".json") && !file.string().ends_with(".json.gz")) return false;
  std::error_code missing;
  if (!std::filesystem::is_regular_file(file, missing) || file.filename().string().starts_with('.')) return false;
  std::string start(1 << 16, ' ');
  Unzipped(file).sgetn(start.data(), std::ssize(start));
  return contains(start, "\"schemaVersion\"") || contains(start, "\"traceEvents\"");
}

Bytes size_of_type(const std::string& name) {
  constexpr std::array<std::pair<std::string_view, int>, 12> types{{{"Float8", 1},
                                                                    {"Float", 4},
                                                                    {"BFloat16", 2},
                                                                    {"Half", 2},
                                                                    {"Double", 8},
                                                                    {"Long", 8},
                                                                    {"Int", 4},
                                                                    {"Short", 2},
                                                                    {"Byte", 1},
                                                                    {"Char", 1},
                                                                    {"Bool", 1},
                                                                    {"ComplexFloat", 8}}};
  for (const auto& [prefix, size] : types) {
    if (name.starts_with(prefix)) return Bytes(size);
  }
  throw InputError("a call has the unknown dtype {}", quote(name));
}

Collective collective_named(const std::string& name) {
  using enum Collective;
  constexpr std::array<std::pair<std::string_view, Collective>, 9> names{{{"reducescatter", ReduceScatter},
                                                                          {"allgather", Allgather},
                                                                          {"allreduce", Allreduce},
                                                                          {"barrier", Allreduce},
                                                                          {"alltoall", Alltoall},
                                                                          {"broadcast", Bcast},
                                                                          {"reduce", Reduce},
                                                                          {"send", Sendrecv},
                                                                          {"recv", Sendrecv}}};
  std::string plain = name;
  std::erase(plain, '_');
  for (const auto& [prefix, collective] : names) {
    if (plain.starts_with(prefix)) return collective;
  }
  throw InputError("a call is {}, which collsim cannot replay{}", quote(name),
                   plain == "coalesced" ? ": the trace does not say what the group holds" : "");
}

class TraceReader {
 public:
  explicit TraceReader(const std::filesystem::path& file) { trace_.file = file; }

  void add(const json& event) {
    if (!event.contains("cat") || !event.contains("dur")) return;
    const std::string category = lower_case(event.at("cat").get<std::string>());
    const std::string name = event.at("name");
    const json arguments = event.value("args", json::object());
    const Seconds start = event.at("ts").get<double>() * microsecond;
    const Seconds end = start + std::max(0.0, event.at("dur").get<double>()) * microsecond;
    const std::int64_t correlation = arguments.value("correlation", std::int64_t{-1});
    if (category == "kernel" || category.ends_with("memcpy") || category.ends_with("memset")) {
      const bool is_call = name.starts_with("nccl");
      on_gpu_.push_back(
          {.kernel = {.launch = start, .start = start, .end = end, .stream = arguments.value("stream", 0)},
           .correlation = correlation,
           .arguments = is_call ? arguments : json()});
    } else if (category.ends_with("runtime") || category == "cuda_driver") {
      launches_[correlation] = start;
    } else if (name == "record_param_comms" && arguments.value("Collective name", "wait") != "wait") {
      on_host_[arguments.value("External id", std::int64_t{-1})] = arguments;
    } else if (!category.starts_with("gpu_")) {
      const bool is_step = name.starts_with("ProfilerStep#");
      if (is_step && (trace_.step_ends.empty() || start < trace_.first_step_start)) trace_.first_step_start = start;
      if (is_step) trace_.step_ends.push_back(end);
      if (name == "record_param_comms" || name.starts_with("Optimizer.step")) trace_.waits.push_back(start);
    }
  }

  /// With all of the file but its events.
  Trace finish(const json& rest) {
    if (!rest.contains("distributedInfo"))
      throw InputError("it has no 'distributedInfo', so it is not from a distributed job");
    trace_.world = parse_count(rest.at("distributedInfo").at("world_size").dump(), 1, max_ranks);
    trace_.rank = parse_count(rest.at("distributedInfo").at("rank").dump(), 0, trace_.world - 1);
    trace_.device = printable(rest.value(json::json_pointer("/deviceProperties/0/name"), ""));
    std::ranges::sort(trace_.step_ends);
    std::ranges::sort(trace_.waits);
    for (OnGpu& work : on_gpu_) {
      if (const auto found = launches_.find(work.correlation); found != launches_.end())
        work.kernel.launch = std::min(found->second, work.kernel.start);
    }
    std::ranges::stable_sort(on_gpu_, {}, [](const OnGpu& work) { return work.kernel.launch; });
    for (const OnGpu& work : on_gpu_) {
      const Seconds launch = work.kernel.launch;
      if (!trace_.step_ends.empty() && (launch < trace_.first_step_start || launch > trace_.step_ends.back())) continue;
      if (work.arguments.is_null()) {
        trace_.computation.push_back(work.kernel);
      } else if (NcclCall call = call_of(work); call.ranks.size() > 1) {
        trace_.calls.push_back(std::move(call));
      }
    }
    if (trace_.computation.empty()) throw InputError("it has no kernels. Profile with ProfilerActivity.CUDA too");
    return std::move(trace_);
  }

 private:
  struct OnGpu {
    Kernel kernel;
    std::int64_t correlation = 0;
    /// Null unless it is NCCL's.
    json arguments;
  };

  /// A long list is cut short, and is taken to go on as it began.
  [[nodiscard]] std::vector<int> group_of(const json& facts) const {
    const int size = parse_count(facts.at("Group size").dump(), 1, trace_.world);
    const json listed = facts.value("Process Group Ranks", json());
    const std::string text = listed.is_string() ? listed.get<std::string>() : listed.dump();
    std::vector<int> ranks;
    for (const absl::string_view word : absl::StrSplit(text, absl::ByAnyChar("[], "), absl::SkipEmpty())) {
      if (!to_integer(std::string(word))) break;
      ranks.push_back(parse_count(std::string(word), 0, trace_.world - 1));
    }
    if (ranks.size() < 2 && size > 1) {
      if (size < trace_.world && !facts.contains("Global rank stride"))
        throw InputError("a call does not say which ranks are in its group");
      const int first = std::clamp(facts.value("Global rank start", 0), 0, max_ranks);
      ranks = {first, first + std::clamp(facts.value("Global rank stride", 1), 1, max_ranks)};
    }
    while (std::ssize(ranks) < size && size > 1 && ranks.back() >= 0 && ranks.back() < trace_.world)
      ranks.push_back(ranks.back() + ranks[1] - ranks[0]);
    ranks.resize(size, trace_.rank);
    if (std::ranges::count(ranks, trace_.rank) != 1 || std::ranges::min(ranks) < 0 ||
        std::ranges::max(ranks) >= trace_.world)
      throw InputError("the group {} of a call cannot be one of rank {}", quote(text), trace_.rank);
    return ranks;
  }

  [[nodiscard]] NcclCall call_of(const OnGpu& work) const {
    const auto on_host = on_host_.find(work.arguments.value("External id", std::int64_t{-2}));
    const json& facts =
        work.arguments.contains("Collective name") || on_host == on_host_.end() ? work.arguments : on_host->second;
    for (const std::string_view key : {"Collective name", "In msg nelems", "dtype", "Group size"}) {
      if (!facts.contains(key))
        throw InputError(
            "its NCCL kernels lack '{}', so it does not say which collective ran on which ranks. Profile with PyTorch "
            "2.3 or later",
            key);
    }
    const std::string name = facts.at("Collective name");
    const std::int64_t elements =
        std::max(facts.at("In msg nelems").get<std::int64_t>(), facts.value("Out msg nelems", std::int64_t{0}));
    if (elements < 0 || elements > max_size.value() / 8) throw InputError("a call has {} elements", elements);
    NcclCall call{.kernel = work.kernel,
                  .collective = collective_named(name),
                  .size = size_of_type(facts.at("dtype")) * elements,
                  .ranks = group_of(facts)};
    if (call.collective != Collective::Sendrecv) return call;
    const bool is_send = name.starts_with("send");
    const int other = call.ranks.size() == 2 ? (call.ranks.front() == trace_.rank ? 1 : 0)
                                             : facts.value(is_send ? "Dst Rank" : "Src Rank", -1);
    if (other < 0 || other >= std::ssize(call.ranks) || call.ranks[other] == trace_.rank)
      throw InputError("a {} does not name its peer, as 'Src Rank' and 'Dst Rank' of later releases of PyTorch do",
                       printable(name));
    call.ranks = is_send ? std::vector{trace_.rank, call.ranks[other]} : std::vector{call.ranks[other], trace_.rank};
    call.is_transfer = true;
    return call;
  }

  Trace trace_;
  std::vector<OnGpu> on_gpu_;
  /// By correlation, and by external id.
  absl::flat_hash_map<std::int64_t, Seconds> launches_;
  absl::flat_hash_map<std::int64_t, json> on_host_;
};

}  // namespace

std::vector<std::filesystem::path> traces_at(const std::filesystem::path& path) {
  std::vector<std::filesystem::path> files;
  std::error_code no_folder;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(path, no_folder))
    files.push_back(entry);
  if (no_folder) files = {path};
  std::erase_if(files, std::not_fn(is_trace));
  std::ranges::sort(files);
  return files;
}

Trace read_trace(const std::filesystem::path& file, const Monitor& monitor) {
  return Setting{.origin = printable(file.string())}.blame([&] {
    Unzipped bytes(file);
    std::istream stream(&bytes);
    TraceReader reader(file);
    bool is_in_events = false;
    // Each event is dropped once it has been read, since a trace may have gigabytes of them.
    const auto keep = [&](int depth, json::parse_event_t event, const json& parsed) {
      if (depth > most_levels) throw InputError("it has more than the limit of {} levels of nesting", most_levels);
      if (depth == 1 && event == json::parse_event_t::key) is_in_events = parsed == "traceEvents";
      if (!is_in_events || depth != 2 || event != json::parse_event_t::object_end) return true;
      monitor.throw_if_cancelled();
      reader.add(parsed);
      return false;
    };
    try {
      return reader.finish(json::parse(stream, keep));
    } catch (const json::exception& error) {
      const std::string_view cause = error.what();
      throw InputError("it is damaged, or no trace of PyTorch's profiler: {}",
                       printable(cause.substr(cause.find(']') + 2, 200)));
    }
  });
}

}  // namespace collsim::kineto
