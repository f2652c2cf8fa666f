#include "programs/workload/workload_file.hpp"

#include <cmath>
#include <optional>

#include "collectives/collective.hpp"
#include "collectives/process_grid.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "platform/placement/placement.hpp"

namespace collsim {
namespace {

/// Powers of `ratio`, which is the rank count over the one that was measured.
struct Scaling {
  double ratio = 1;
  double compute = 0;
  /// Absent: messages are the surface of a rank's part of the grid, and its computation is the volume.
  std::optional<double> messages;
};

double parse_power(std::string_view text) {
  constexpr double steepest = 3;
  const std::optional<double> power = to_real(text);
  if (!power || std::abs(*power) > steepest)
    throw InputError("{} is not a power of the rank count from -3 to 3, such as -1", quote(text));
  return *power;
}

Scaling read_scaling(const Setting& step, int ranks) {
  Scaling scaling{.ratio = 1.0 * ranks / step.at("measured_on").as_count(1, max_ranks)};
  const Setting& given = step.at("scaling");
  if (given.kind != Setting::Kind::Map) {
    scaling.compute =
        given.as([](std::string_view name) { return find_name(name, {"weak", "strong"}, "scaling"); }) == 0 ? 0 : -1;
    return scaling;
  }
  given.allow_keys({"compute", "messages"});
  scaling.compute = given.at("compute").as(parse_power);
  given.read("messages", scaling.messages, parse_power);
  return scaling;
}

int dimensions_of(const Setting& step) {
  if (const Setting* grid = step.find("grid"))
    return grid->kind == Setting::Kind::List ? static_cast<int>(grid->children.size())
                                             : grid->as_count(1, ProcessGrid::most_dimensions);
  const Setting* collective = step.find("collective");
  const bool is_on_grid =
      step.find("along") != nullptr || (collective != nullptr && same_name(collective->text, "halo"));
  return is_on_grid ? ProcessGrid::most_dimensions : 1;
}

void rescale(Setting& step, const Scaling& scaling) {
  if (const Setting* inner = step.find("measured_on")) inner->fail("the steps around this one have a scaling already");
  const Setting* collective = step.find("collective");
  const bool is_with_neighbours = collective == nullptr || traits(collective->as(parse_collective)).pattern;
  const int dimensions = dimensions_of(step);
  const double of_face = scaling.messages.value_or(scaling.compute * (dimensions - 1) / std::max(1, dimensions));
  const auto scale_size = [&](Setting& size, double power) {
    size.text = std::to_string(
        std::llround(std::min(2 * max_size.real(), size.as(parse_size).real() * std::pow(scaling.ratio, power))));
  };
  for (Setting& value : step.children) {
    if (value.key == "steps") {
      for (Setting& inner : value.children) rescale(inner, scaling);
    }
    if (value.key == "compute")
      value.text = fmt::format("{}s", value.as(parse_time).value() * std::pow(scaling.ratio, scaling.compute));
    if (value.key == "buffer") scale_size(value, scaling.compute);
    if (value.key == "send" || value.key == "receive" || value.key == "edge" || value.key == "corner" ||
        (value.key == "size" && is_with_neighbours))
      scale_size(value, of_face);
  }
}

}  // namespace

Setting scaled_steps(const Setting& step, int ranks) {
  Setting steps = step.at("steps");
  if (step.find("measured_on") == nullptr && step.find("scaling") == nullptr) return steps;
  const Scaling scaling = read_scaling(step, ranks);
  for (Setting& inner : steps.children) rescale(inner, scaling);
  return steps;
}

}  // namespace collsim
