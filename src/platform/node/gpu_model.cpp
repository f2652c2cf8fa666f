#include "platform/node/gpu_model.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"

namespace collsim {
namespace {

constexpr int most_of_a_count = 1000;
/// It is written in tenths, so a smaller number is a major version alone.
constexpr int least_compute_capability = 30;

Rate parse_limited_rate(std::string_view text) {
  const Rate rate = parse_rate(text);
  if (rate == unlimited) throw InputError("a GPU's rates must be numbers, such as 20GB/s");
  return rate;
}

double parse_teraflops(std::string_view text) { return 1e12 * parse_count(text, 1, 1'000'000); }

GpuModel read_gpu_model(const Setting& file) {
  file.allow_keys({"name", "device", "names", "nearest_to", "platform", "compute_capability", "nvlinks",
                   "nvlink_bandwidth", "pcie_bandwidth", "memory_bandwidth", "ll_channel", "ll128_channel",
                   "simple_channel", "peak_tflops", "matmul_tflops", "memory"});
  const auto rate = [&](std::string_view key) { return file.at(key).as(parse_limited_rate); };
  GpuModel model{
      .name = file.at("name").as(printable),
      .device_name = file.at("name").as(printable),
      .names = file.texts_at("names"),
      .nearest_to = file.texts_at("nearest_to"),
      .compute_capability = file.at("compute_capability").as_count(least_compute_capability, most_of_a_count),
      .nvlinks = file.at("nvlinks").as_count(1, most_of_a_count),
      .per_nvlink = rate("nvlink_bandwidth"),
      .pcie = rate("pcie_bandwidth"),
      .memory = rate("memory_bandwidth"),
      .channel = {rate("ll_channel"), rate("ll128_channel"), rate("simple_channel")},
      .stated = file};
  file.read("device", model.device_name, printable);
  file.read("platform", model.platform, printable);
  file.read("peak_tflops", model.peak_flops, parse_teraflops);
  file.read("matmul_tflops", model.matmul_flops, parse_teraflops);
  file.read("memory", model.capacity, parse_size);
  return model;
}

}  // namespace

GpuModel GpuModel::read(const Setting& setting, const Installation& installation) {
  if (setting.kind != Setting::Kind::Text) return read_gpu_model(setting);
  const Shipped models = installation.gpus();
  const std::filesystem::path file = setting.as([&](const std::string& given) { return models.find(given); });
  GpuModel model = read_gpu_model(load_yaml(file));
  if (file.parent_path() == models.folder) model.stated = text_setting(file.stem().string());
  model.file = file;
  return model;
}

std::vector<GpuModel> GpuModel::shipped(const Installation& installation) {
  return mapped(installation.gpus().names(),
                [&](const std::string& model) { return read(text_setting(model), installation); });
}

}  // namespace collsim
