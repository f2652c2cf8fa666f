#include "programs/training/training.hpp"

#include <algorithm>
#include <array>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "platform/placement/placement.hpp"

namespace collsim {
namespace {

constexpr int most_layers = 4096;
constexpr int most_of_a_size = 1 << 24;
/// Through one layer, by all micro batches of a replica together.
constexpr std::int64_t most_passes = 1 << 22;
constexpr std::size_t most_layouts = 10'000;

struct Degree {
  std::string_view key;
  int Training::* value;
  /// The highest that `auto` tries.
  int most_tried;
  int least = 1;
  int most = 1 << 16;
};

constexpr std::array<Degree, 7> degrees{{{"tensor", &Training::tensor, 128},
                                         {"context", &Training::context, 128},
                                         {"pipeline", &Training::pipeline, 256},
                                         {"interleave", &Training::interleave, 8},
                                         {"expert", &Training::expert, 1024},
                                         {"micro_batch", &Training::micro_batch, 32},
                                         {"zero", &Training::zero, 3, 0, 3}}};

bool is_auto(const Setting& section, std::string_view key) {
  return section.find(key) != nullptr && same_name(section.at(key).text, "auto");
}

void read_count(const Setting& section, std::string_view key, int& target, int least = 1, int most = most_of_a_size) {
  if (const Setting* given = section.find(key)) target = given->as_count(least, most);
}

template <typename Choice>
void read_choice(const Setting& section, std::string_view key, Choice& target, const std::vector<std::string>& names) {
  section.read(key, target,
               [&](std::string_view name) { return static_cast<Choice>(find_name(name, names, "value")); });
}

double parse_efficiency(std::string_view text) {
  const double share = parse_fraction(text);
  if (share < 0.001 || share > 2) throw InputError("{} is not a share from 0.1% to 200%", quote(text));
  return share;
}

void read_model(const Setting& section, Training& training) {
  training.layers = section.at("layers").as_count(1, most_layers);
  training.hidden = section.at("hidden").as_count(1, most_of_a_size / 16);
  training.kv_heads = training.heads = section.at("heads").as_count(1, training.hidden);
  training.sequence = section.at("sequence").as_count(1, most_of_a_size);
  training.vocabulary = section.at("vocabulary").as_count(1, most_of_a_size);
  training.global_batch = section.at("global_batch").as_count(1, most_of_a_size);
  training.ffn_hidden = 4 * training.hidden;
  read_count(section, "kv_heads", training.kv_heads, 1, training.heads);
  read_count(section, "ffn_hidden", training.ffn_hidden);
  read_count(section, "experts", training.experts, 1, 1 << 16);
  read_count(section, "experts_per_token", training.experts_per_token, 1, training.experts);
  section.read("expert_imbalance", training.expert_imbalance, [&](std::string_view text) {
    const double factor = to_real(text).value_or(0);
    if (factor < 1 || factor > training.experts)
      throw InputError("{} is not a factor from 1 to the number of experts", quote(text));
    return factor;
  });
  section.read("gated", training.is_gated, parse_switch);
  section.read("tied_embeddings", training.has_tied_embeddings, parse_switch);
}

void read_computation(const Setting& section, Training& training) {
  read_choice(section, "recompute", training.recompute, {"none", "selective", "full"});
  section.read("flash_attention", training.has_flash_attention, parse_switch);
  section.read("matmul_efficiency", training.matmul_efficiency, parse_efficiency);
  section.read("memory_efficiency", training.memory_efficiency, parse_efficiency);
  section.read("layer_overhead", training.layer_overhead, parse_time);
  const Setting* times = section.find("times");
  if (times == nullptr) return;
  times->allow_keys({"forward", "backward", "logits", "optimizer"});
  if (has_auto_degrees(section)) times->fail("measured times hold for one layout, so no degree can be auto");
  times->read("forward", training.times.forward, parse_time);
  times->read("backward", training.times.backward, parse_time);
  times->read("logits", training.times.logits, parse_time);
  times->read("optimizer", training.times.optimizer, parse_time);
}

/// Degrees that are `auto` stay at their least. `data` is 0 if it is to follow from the ranks.
Training read_keys(const Setting& section) {
  section.allow_keys({"layers",
                      "hidden",
                      "heads",
                      "kv_heads",
                      "ffn_hidden",
                      "gated",
                      "tied_embeddings",
                      "experts",
                      "experts_per_token",
                      "expert_imbalance",
                      "sequence",
                      "vocabulary",
                      "global_batch",
                      "micro_batch",
                      "tensor",
                      "context",
                      "pipeline",
                      "interleave",
                      "data",
                      "expert",
                      "zero",
                      "shard_group",
                      "sequence_parallel",
                      "context_method",
                      "recompute",
                      "flash_attention",
                      "overlap",
                      "gradient_bytes",
                      "matmul_efficiency",
                      "memory_efficiency",
                      "layer_overhead",
                      "times",
                      "model"});
  Training training{.data = 0};
  read_model(section, training);
  read_computation(section, training);
  for (const Degree& degree : degrees) {
    if (!is_auto(section, degree.key))
      read_count(section, degree.key, training.*degree.value, degree.least, degree.most);
  }
  if (!is_auto(section, "data")) read_count(section, "data", training.data, 1, max_ranks);

  read_count(section, "gradient_bytes", training.gradient_bytes, 1, 4);
  if (const Setting* group = section.find("shard_group")) training.shard_group = group->as_count(1, max_ranks);
  section.read("sequence_parallel", training.is_sequence_parallel, parse_switch);
  read_choice(section, "context_method", training.context_method, {"ring", "allgather", "alltoall"});
  if (section.find("overlap") != nullptr) training.overlap.clear();
  for (const Setting& name : listed(section.find("overlap"))) {
    const std::size_t kind = name.as([](std::string_view text) {
      return find_name(text, {"tensor", "pipeline", "data", "expert", "none"}, "kind");
    });
    if (!same_name(name.text, "none")) training.overlap.push_back(static_cast<Parallelism>(kind));
  }
  return training;
}

struct Misfit {
  std::string_view key;
  std::string cause;
};

/// Sets `data` if that is to follow from the ranks.
std::optional<Misfit> lay_out(Training& training, std::optional<int> ranks) {
  const std::int64_t copy = std::int64_t{training.tensor} * training.context * training.pipeline;
  const std::string product =
      fmt::format("tensor {} x context {} x pipeline {}", training.tensor, training.context, training.pipeline);
  if (training.data == 0 && ranks && *ranks % copy != 0)
    return Misfit{"tensor", fmt::format("{} is {} GPUs, and {} ranks are no multiple of that", product, copy, *ranks)};
  if (training.data == 0) training.data = ranks ? static_cast<int>(*ranks / copy) : 1;
  if (copy > max_ranks || copy * training.data > max_ranks)
    return Misfit{"data", fmt::format("that is more than the limit of {} GPUs", max_ranks)};
  if (ranks && training.ranks() != ranks)
    return Misfit{"data",
                  fmt::format("{} x data {} is {} GPUs, not {}. Leave 'data' out to have it follow from the ranks",
                              product, training.data, training.ranks(), *ranks)};
  if (training.shard_group && training.zero == 0) return Misfit{"shard_group", "nothing is sharded with 'zero: 0'"};
  const auto divides = [](std::string_view key, std::int64_t part, std::string_view name,
                          int whole) -> std::optional<Misfit> {
    if (whole % part == 0) return std::nullopt;
    return Misfit{key, fmt::format("{} must be a multiple of {}, and is {}", name, part, whole)};
  };
  const bool splits_heads = training.context_method == ContextMethod::Alltoall;
  for (const std::optional<Misfit>& misfit :
       {divides("tensor", training.tensor, "the number of heads", training.heads),
        divides("tensor", training.tensor, "kv_heads", training.kv_heads),
        divides("context", training.context, "the sequence", training.sequence),
        divides("context", splits_heads ? training.tensor * training.context : 1, "the number of heads",
                training.heads),
        divides("global_batch", std::int64_t{training.data} * training.micro_batch,
                "for this data degree and micro_batch, it", training.global_batch),
        divides("expert", training.expert, "the number of experts", training.experts),
        divides("expert", training.expert, "data x context", training.replicas()),
        divides("shard_group", training.shard_group.value_or(1), "data x context", training.replicas())}) {
    if (misfit) return misfit;
  }
  if (training.interleave > 1 && training.pipeline == 1) return Misfit{"interleave", "this needs a pipeline"};
  const std::int64_t chunks = std::int64_t{training.pipeline} * training.interleave;
  if (chunks > training.layers + (training.layers > 2 ? 2 : 0))
    return Misfit{"pipeline", fmt::format("{} cannot fill {} chunks", counted(training.layers, "layer"), chunks)};
  if (std::int64_t{training.micro_batches()} * training.layers > most_passes)
    return Misfit{"global_batch",
                  fmt::format("micro batches x layers is more than the limit of {} for one replica", most_passes)};
  return divides("interleave", training.interleave > 1 ? training.pipeline : 1, "the number of micro batches",
                 training.micro_batches());
}

}  // namespace

int Training::layers_of(int chunk) const {
  const int spare = layers % chunks();
  const int first_with_more = spare < chunks() - 1 ? 1 : 0;
  return layers / chunks() + (chunk >= first_with_more && chunk < first_with_more + spare ? 1 : 0);
}

int Training::warm_up_of(int stage) const {
  const int later = pipeline - 1 - stage;
  return std::min(micro_batches() * interleave, interleave == 1 ? later : 2 * later + (interleave - 1) * pipeline);
}

bool Training::overlaps(Parallelism kind) const { return contains(overlap, kind); }

bool has_auto_degrees(const Setting& section) {
  return std::ranges::any_of(degrees, [&](const Degree& degree) { return is_auto(section, degree.key); });
}

Training read_training(const Setting& section, std::optional<int> ranks) {
  Training training = read_keys(section);
  for (const Degree& degree : degrees) {
    if (is_auto(section, degree.key))
      section.at(degree.key)
          .fail("'collsim sweep' ranks the layouts for auto, and needs 'ranks'. To run one, give a number");
  }
  if (const std::optional<Misfit> misfit = lay_out(training, ranks))
    (section.find(misfit->key) != nullptr ? section.at(misfit->key) : section).fail(misfit->cause);
  return training;
}

std::vector<Setting> layouts_for(const Setting& section, int ranks) {
  const Training stated = read_keys(section);
  std::vector<std::pair<Training, Setting>> partial{{stated, Setting()}};
  for (const Degree& degree : degrees) {
    if (!is_auto(section, degree.key)) continue;
    const int whole = degree.value == &Training::micro_batch                                     ? stated.global_batch
                      : degree.value == &Training::interleave || degree.value == &Training::zero ? 0
                                                                                                 : ranks;
    for (auto& [training, keys] : std::exchange(partial, {})) {
      for (int value = degree.least; value <= degree.most_tried; ++value) {
        training.*degree.value = value;
        if (whole % std::max(1, value) != 0 ||
            ranks % (std::int64_t{training.tensor} * training.context * training.pipeline) != 0)
          continue;
        keys.assign(degree.key, flag_setting(section.at(degree.key).place(), std::to_string(value)));
        partial.emplace_back(training, keys);
      }
    }
    if (partial.size() > 20 * most_layouts)
      section.fail("the degrees that are auto leave too many layouts to try; give some of them");
  }
  std::vector<Setting> layouts;
  for (auto& [training, keys] : partial) {
    // Megatron interleaves equal chunks, and can count the embedding and the loss as a layer each.
    const bool is_even = training.layers % training.chunks() == 0 || (training.layers + 2) % training.chunks() == 0;
    if (training.interleave > stated.interleave && !is_even) continue;
    if (!lay_out(training, ranks)) layouts.push_back(std::move(keys));
  }
  if (layouts.size() > most_layouts)
    section.fail(fmt::format("the degrees that are auto leave more than the limit of {} layouts; give some of them",
                             most_layouts));
  return layouts;
}

}  // namespace collsim
