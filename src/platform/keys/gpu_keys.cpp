// The section `gpu` of the table of keys.

#include "platform/keys/key_table.hpp"

namespace collsim::key_table {
namespace {

constexpr PlatformKey::Condition with_gpus{.applies = [](const Platform& platform) { return platform.has_gpus(); },
                                           .words = "nodes with `node.gpus`"};
constexpr PlatformKey::Condition without_gpudirect{
    .applies = [](const Platform& platform) { return platform.has_gpus() && !platform.gpu.has_gpudirect; },
    .words = "GPUs with `gpu.gpudirect: no`"};
constexpr PlatformKey::Condition with_nvswitch{
    .applies = [](const Platform& platform) { return platform.has_gpus() && platform.gpu.nvlink == Nvlink::Switch; },
    .words = "GPUs with `gpu.nvlink: switch`"};
constexpr double least_launch_factor = 1e-3;
/// Where a fit starts for a latency of 0.
constexpr double usual_hop_latency = 1e-6;

Fitting only_on_gpus(Fitting fitting) {
  fitting.prior_spread = 2;
  fitting.is_for_cores = false;
  fitting.is_for_gpus = true;
  return fitting;
}

Fitting fitted_gpu_time(Affects affects) { return only_on_gpus(fitted_time(affects, usual_hop_latency)); }

Fitting fitted_gpu_rate(Affects affects, const std::function<Rate(const GpuSpec&)>& rate) {
  return only_on_gpus({.affects = affects,
                       .direction = Fitting::Direction::Faster,
                       .usual = [=](const Platform& platform) { return rate(platform.gpu).value(); }});
}

void add_protocol_keys(Keys& keys, const std::string& name, GpuProtocol protocol, Seconds ProtocolLatencies::* latency,
                       std::optional<Rate> GpuSpec::* channel) {
  keys.push_back({.name = "gpu." + name + ".peer_latency",
                  .field = as::field(as::time(), &Platform::gpu, &GpuSpec::peer_latency, latency),
                  .help = "the latency of a hop between two GPUs of a node",
                  .fitting = fitted_gpu_time(Affects::All)});
  keys.push_back({.name = "gpu." + name + ".network_latency",
                  .field = as::field(as::time(), &Platform::gpu, &GpuSpec::network_latency, latency),
                  .help = "the latency of a hop between nodes, excluding switches and cables",
                  .fitting = fitted_gpu_time(Affects::Network)});
  keys.push_back(
      {.name = "gpu." + name + ".channel_bandwidth",
       .field = as::field(as::rate(), &Platform::gpu, channel),
       .help = "the bandwidth of one channel",
       .if_absent = "by `model`",
       .fitting = fitted_gpu_rate(Affects::All, [=](const GpuSpec& gpu) { return gpu.channel_rate(protocol); })});
}

}  // namespace

Keys gpu_keys() {
  const auto in = [](const auto& format, auto member) { return as::field(format, &Platform::gpu, member); };
  const as::Format<GpuModel> model{
      .kind = "`V100`, `A100`, `H100`, `H200`, `B200`, `GB200`, or [a file](gpus.md#another-gpu)",
      .read = [](const Setting& setting,
                 const Platform& platform) { return GpuModel::read(setting, platform.installation); },
      .write = [](const GpuModel& gpu) { return gpu.name.empty() ? std::nullopt : std::optional(gpu.stated); }};
  Keys keys{{.name = "gpu.model",
             .field = in(model, &GpuSpec::model),
             .help = "gives [the rates](gpus.md#the-model) that are not set",
             .if_absent = default_gpu_model},
            {.name = "gpu.nvlink",
             .field = in(as::one_of<Nvlink>({"switch", "direct", "none"}, "kind of NVLink"), &GpuSpec::nvlink),
             .help = "`direct` wires each pair of at most 4 GPUs. With `none`, they use PCIe"},
            {.name = "gpu.domain_nodes",
             .field = in(as::count(1, max_domain_nodes), &GpuSpec::domain_nodes),
             .help = "how many consecutive nodes form one NVLink domain, such as the 18 of an NVL72 rack",
             .only_for = with_nvswitch},
            {.name = "gpu.memory",
             .field = in(as::size(), &GpuSpec::memory),
             .help = "the memory of one GPU, which a training step must fit in",
             .if_absent = "by `model`"},
            {.name = "gpu.gpudirect",
             .field = in(as::yes_or_no(), &GpuSpec::has_gpudirect),
             .help = "GPUDirect RDMA. Without it, data is staged in host memory, and LL128 is not used between nodes"},
            {.name = "gpu.amd_host",
             .field = in(as::yes_or_no(), &GpuSpec::has_amd_host),
             .help = "whether the processors are AMD's, for which NCCL chooses a little differently"},
            {.name = "gpu.peer_bandwidth",
             .field = in(as::rate(), &GpuSpec::peer_bandwidth),
             .help = "the total bandwidth from one GPU to all others of its node",
             .if_absent = "by `model` and `nvlink`",
             .fitting = fitted_gpu_rate(Affects::SharedNodes, &GpuSpec::peer_rate)},
            {.name = "gpu.pcie_bandwidth",
             .field = in(as::rate(), &GpuSpec::pcie_bandwidth),
             .help = "the bandwidth between a GPU and its adapter",
             .if_absent = "by `model`"},
            {.name = "gpu.staging_bandwidth",
             .field = in(as::rate(), &GpuSpec::staging_bandwidth),
             .help = "the total bandwidth of one socket's adapters through host memory",
             .if_absent = "`pcie_bandwidth`",
             .only_for = without_gpudirect},
            {.name = "gpu.post_overhead",
             .field = in(as::time(), &GpuSpec::post_overhead),
             .help = "the least time between two messages of one adapter",
             .fitting = fitted_gpu_time(Affects::Network)},
            {.name = "gpu.fences",
             .field = in(as::yes_or_no(), &GpuSpec::has_fences),
             .help = "whether a channel waits for one `peer_latency` after each slice"},
            {.name = "gpu.launch_factor",
             .field = in(as::number(least_launch_factor, 1 / least_launch_factor), &GpuSpec::launch_factor),
             .help = "a factor on the time that the library takes to start a call",
             .fitting = fitted_gpu_time(Affects::All)}};
  add_protocol_keys(keys, "ll", GpuProtocol::LL, &ProtocolLatencies::ll, &GpuSpec::ll_channel);
  add_protocol_keys(keys, "ll128", GpuProtocol::LL128, &ProtocolLatencies::ll128, &GpuSpec::ll128_channel);
  add_protocol_keys(keys, "simple", GpuProtocol::Simple, &ProtocolLatencies::simple, &GpuSpec::simple_channel);
  for (PlatformKey& key : keys) {
    if (key.only_for.applies == nullptr) key.only_for = with_gpus;
  }
  return keys;
}

}  // namespace collsim::key_table
