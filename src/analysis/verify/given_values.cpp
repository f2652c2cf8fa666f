#include "analysis/verify/verification.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

const Datatype& natural_type(ReduceOp op, const RankValues& values) {
  const bool all_whole = std::ranges::all_of(values, [](const std::vector<std::string>& array) {
    return std::ranges::all_of(array, [](const std::string& value) { return to_integer(value).has_value(); });
  });
  if (op == ReduceOp::Concat) return find_datatype("digits");
  if (op == ReduceOp::Maxloc || op == ReduceOp::Minloc) return find_datatype(all_whole ? "long-int" : "double-int");
  return find_datatype(all_whole ? "long" : "double");
}

void size_operation(Trial& trial) {
  using enum Collective;
  Operation& operation = trial.operation;
  const CollectiveTraits& kind = traits(operation.collective);
  const std::int64_t ranks = std::ssize(trial.values);
  std::vector<Bytes> sizes;
  for (const std::vector<std::string>& array : trial.values) sizes.push_back(operation.element * std::ssize(array));
  operation.bytes = sizes.front();
  if (kind.id == Gatherv || kind.id == Scatterv || kind.id == Allgatherv) {
    operation.counts = std::make_shared<const Counts>(Counts::Rows{sizes});
    operation.bytes = operation.counts->mean();
    return;
  }
  if (std::ranges::count(sizes, sizes.front()) != ranks)
    throw InputError("--values: in {} every rank needs the same number of values", kind.name);
  operation.bytes_are_vector = kind.id == ReduceScatter;
  if (kind.id == Alltoall || kind.id == Alltoallv || kind.id == ReduceScatterBlock) {
    if (std::ssize(trial.values.front()) % ranks != 0) {
      throw InputError("--values: in {} every rank needs a block for each of the {} ranks, as in '1,2;3,4'", kind.name,
                       ranks);
    }
    operation.bytes = operation.bytes / ranks;
  }
}

}  // namespace

RankValues parse_rank_values(std::string_view text) {
  std::string plain;
  for (const char letter : text) {
    if (letter == ']' && !plain.ends_with(';')) plain += ';';
    if (letter != '[' && letter != ']' && !((letter == ',' || letter == ';' || letter == ' ') && plain.ends_with(';')))
      plain += letter;
  }
  const bool has_arrays = contains(plain, ";");
  if (plain.ends_with(';')) plain.pop_back();
  RankValues values;
  for (const std::string_view rank : split(plain, has_arrays ? ';' : ',')) {
    std::vector<std::string>& array = values.emplace_back();
    for (const std::string_view value : split(rank, ',')) {
      if (!to_real(value))
        throw InputError("{} is not a number. Write 1,2,3 for one value per rank, or '1,2;3,4' for arrays",
                         quote(value));
      array.emplace_back(value);
    }
  }
  if (std::ssize(values) > max_verify_ranks) throw InputError("more than the limit of {} ranks", max_verify_ranks);
  return values;
}

Trial trial_of_values(const VerifyOptions& options, Collective collective) {
  if (collective == Collective::Barrier) throw InputError("--values: a barrier moves no values");
  const ReduceOp op = options.ops.empty() ? ReduceOp::Sum : options.ops.front();
  const Datatype& type = options.type != nullptr ? *options.type : natural_type(op, options.values);
  if (traits(collective).reduces) require_allowed(op, type);
  Data element(type.size.value());
  for (const std::vector<std::string>& array : options.values) {
    for (const std::string& value : array)
      flag_setting("--values", value).as([&](std::string_view text) { type.parse(text, 0, element.data()); });
  }
  Trial trial{.operation = {.collective = collective, .root = options.root.value_or(0), .element = type.size},
              .choice = {},
              .type = &type,
              .op = op,
              .values = options.values};
  size_operation(trial);
  if (collective == Collective::Scatter || collective == Collective::Scatterv) {
    trial.values.assign(options.values.size(), {});
    std::vector<std::string>& of_root = trial.values[trial.operation.root];
    for (const std::vector<std::string>& array : options.values) append(of_root, array);
  }
  return trial;
}

}  // namespace collsim
