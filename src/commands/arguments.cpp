#include "commands/arguments.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"
#include "platform/machine.hpp"

namespace collsim::commands {
namespace {

int parse_integer(std::string_view text) {
  const std::optional<double> value = to_real(trim(text));
  if (!value || *value != std::floor(*value)) throw InputError("{} is not a whole number", quote(text));
  if (std::abs(*value) > std::numeric_limits<int>::max()) throw InputError("{} is out of range", quote(text));
  return static_cast<int>(*value);
}

/// `parser` makes several values of one item.
template <typename Value, typename Parser>
std::vector<Value> list_of(const Arguments& arguments, std::string_view flag, Parser parser) {
  std::vector<Value> values;
  if (const std::optional<std::string> text = arguments.text(flag)) {
    const Setting list = parse_flag_value(fmt::format("--{}", flag), *text);
    for (const Setting* item : list.items()) std::ranges::move(item->as(parser), std::back_inserter(values));
  }
  return values;
}

}  // namespace

std::optional<std::string> Arguments::operand() const {
  return operands.empty() ? std::nullopt : std::optional(operands.front());
}

std::vector<std::string> Arguments::all(std::string_view flag) const {
  return has(flag) ? flags.find(flag)->second : std::vector<std::string>();
}

std::optional<std::string> Arguments::text(std::string_view flag) const {
  return has(flag) ? std::optional(all(flag).back()) : std::nullopt;
}

bool Arguments::is_on(std::string_view flag) const { return get(flag, parse_switch).value_or(false); }

void Arguments::show(const std::vector<Note>& notes) const {
  for (const Note& note : notes) show(note);
}

std::optional<int> Arguments::integer(std::string_view flag) const { return get(flag, parse_integer); }

std::vector<std::string> Arguments::names(std::string_view flag) const {
  return list_of<std::string>(*this, flag, [](std::string_view item) {
    const std::vector<std::string_view> pieces = split(item, ',');
    return std::vector<std::string>(pieces.begin(), pieces.end());
  });
}

std::vector<int> Arguments::counts(std::string_view flag, int most) const {
  return list_of<int>(*this, flag, [most](std::string_view item) { return parse_counts(item, most); });
}

std::vector<Bytes> Arguments::sizes(std::string_view flag) const { return list_of<Bytes>(*this, flag, parse_sizes); }

const Format& Arguments::format() const {
  const auto find = [this](std::string_view name) { return &find_format(name, command); };
  return *get("format", find).value_or(&all_formats().front());
}

RequestContext Arguments::context(const std::vector<std::string>& output_flags) const {
  RequestContext context = console->context();
  context.jobs = integer("jobs").value_or(available_cores());
  context.on_note = [to = console](const Note& note) { to->show(note); };
  for (const std::string& flag : output_flags) {
    const std::string file = text(flag).value_or("");
    if (!file.empty() && file != "-") context.outputs.push_back({.flag = flag, .path = file});
  }
  return context;
}

PlatformRequest Arguments::platform() const {
  return {.name = text("platform"),
          .set = all("set"),
          .placement = text("placement"),
          .hosts = text("hosts"),
          .hostfile = text("hostfile"),
          .seed = integer("seed"),
          .exact = get("exact", parse_switch),
          .empty_machine = get("empty-machine", parse_switch)};
}

SimulationRequest Arguments::simulation() const {
  return {.library = text("library"),
          .method = text("method"),
          .reduce_scatter_size = text("reduce-scatter-size"),
          .engine = text("engine"),
          .alpha = get("alpha", parse_time),
          .beta = get("beta", parse_byte_time),
          .gamma = get("gamma", parse_byte_time),
          .fit = text("fit"),
          .approximate = get("approximate", parse_switch),
          .force = is_on("force")};
}

ScenarioRequest Arguments::scenario() const {
  return {.file = operand(),
          .collectives = names("collective"),
          .algorithms = names("algorithm"),
          .ranks = counts("ranks", max_ranks),
          .ppn = counts("ppn", max_cores),
          .sizes = sizes("sizes"),
          .counts = text("counts"),
          .workload = text("workload"),
          .root = integer("root"),
          .segment = get("segment", parse_size),
          .radix = integer("radix"),
          .fanout = integer("fanout"),
          .window = integer("window"),
          .allow_fallback = get("allow-fallback", parse_switch),
          .platform = platform(),
          .simulation = simulation(),
          .compute = get("compute", parse_compute_factor),
          .training = all("training")};
}

ReadRequest Arguments::measurements() const {
  return {.files = operands, .benchmarks = names("benchmark"), .ranks = counts("ranks", max_ranks)};
}

MeasuredRunsRequest Arguments::measured_runs() const {
  return {.measurements = measurements(),
          .ppn = integer("ppn"),
          .algorithm = text("algorithm"),
          .platform = platform(),
          .simulation = simulation(),
          .ppn_of = all("ppn-of"),
          .ranks_of = all("ranks-of"),
          .hosts_of = all("hosts-of")};
}

}  // namespace collsim::commands
