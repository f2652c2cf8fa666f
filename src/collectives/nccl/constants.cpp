#include "collectives/nccl/constants.hpp"

#include "core/text.hpp"

namespace collsim::nccl {
namespace {

constexpr double least_rate = 1e-3;
constexpr int channel_limit = 64;

double read_number(const Setting& setting, double least) {
  constexpr double most = 1e6;
  const double value = to_real(setting.as_text()).value_or(-1);
  if (value < least || value > most)
    setting.fail(fmt::format("{} is not a number from {} to {}", quote(setting.text), least, most));
  return value;
}

std::vector<double> read_numbers(const Setting& list, double least, std::size_t count = 0) {
  std::vector<double> values = mapped(list.items(), [&](const Setting* item) { return read_number(*item, least); });
  if (count > 0 && values.size() != count) list.fail(fmt::format("expected a list of {} numbers", count));
  return values;
}

Triple read_triple(const Setting& list, double least) {
  const std::vector<double> values = read_numbers(list, least, 3);
  return {values[0], values[1], values[2]};
}

Constants::Latencies read_latencies(const Setting& section) {
  section.allow_keys({"base", "nvlink", "pcie", "network"});
  return {.base = read_triple(section.at("base"), 0),
          .nvlink = read_triple(section.at("nvlink"), 0),
          .pcie = read_triple(section.at("pcie"), 0),
          .network = read_triple(section.at("network"), 0)};
}

Constants::Caps read_caps(const Setting& section) {
  section.allow_keys({"tree", "tree_ll128", "ring_ll128", "ll"});
  return {.tree = read_triple(section.at("tree"), least_rate),
          .tree_ll128 = read_triple(section.at("tree_ll128"), least_rate),
          .ring_ll128 = read_number(section.at("ring_ll128"), least_rate),
          .ll_on_one_node = read_number(section.at("ll"), least_rate)};
}

}  // namespace

Constants read_constants(const Setting& section) {
  section.allow_keys({"most_channels", "ring", "tree", "nvls_latency", "collnet_latency", "V100", "A100", "H100",
                      "B200", "ll_cap_on_amd", "ll_cap_elsewhere", "ll128_caps", "tree_ll128_share", "ll_tree_factors",
                      "ll128_tree_factors", "simple_tree_factors"});
  Constants constants{
      .most_channels = section.at("most_channels").as_count(1, channel_limit),
      .ring = read_latencies(section.at("ring")),
      .tree = read_latencies(section.at("tree")),
      .nvls_latency = read_number(section.at("nvls_latency"), 0),
      .collnet_latency = read_number(section.at("collnet_latency"), 0),
      .caps = {read_caps(section.at("V100")), read_caps(section.at("A100")), read_caps(section.at("H100")),
               read_caps(section.at(section.find("B200") != nullptr ? "B200" : "H100"))},
      .ll_cap_on_amd = read_numbers(section.at("ll_cap_on_amd"), least_rate, 2),
      .ll_cap_elsewhere = read_numbers(section.at("ll_cap_elsewhere"), least_rate, 2),
      .tree_ll128_share = read_number(section.at("tree_ll128_share"), least_rate),
      .tree_factors = {read_numbers(section.at("ll_tree_factors"), least_rate),
                       read_numbers(section.at("ll128_tree_factors"), least_rate),
                       read_numbers(section.at("simple_tree_factors"), least_rate)}};
  if (const Setting* caps = section.find("ll128_caps")) {
    if (caps->kind != Setting::Kind::Map) caps->fail("expected a rate for each collective");
    for (const Setting& cap : caps->children)
      constants.ll128_caps[cap.key_as(parse_collective)] = read_number(cap, least_rate);
  }
  return constants;
}

}  // namespace collsim::nccl
