#include <algorithm>

#include "analysis/verify/verification.hpp"
#include "collsim/collsim.hpp"
#include "collsim/inputs.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

constexpr int most_verified_elements = 1 << 24;

std::vector<ReduceOp> parse_reduce_ops(std::string_view name) {
  return same_name(name, "all") ? all_reduce_ops() : std::vector{parse_reduce_op(name)};
}

void require_one_trial(const VerifyOptions& options) {
  if (options.collectives.size() > 1 || options.ops.size() > 1)
    throw InputError("--values needs exactly one collective and one operation");
  const int ranks = static_cast<int>(options.values.size());
  if (options.count || (!options.ranks.empty() && options.ranks != std::vector{ranks}))
    throw InputError("--values is for {}, and fixes the count; leave out --ranks and --count", counted(ranks, "rank"));
}

}  // namespace

VerifyResult run(const VerifyRequest& request, const RequestContext& context) {
  Inputs inputs(context);
  VerifyOptions options{.installation = inputs.installation()};
  for (const std::string& name : request.collectives)
    options.collectives.push_back(blocking_form(flag_setting("--collective", name).as(parse_collective)));
  options.values = parsed("--values", request.values, parse_rank_values).value_or(RankValues());
  options.algorithm = request.algorithm.value_or(options.values.empty() ? "all" : "auto");
  options.library = inputs.library(request.library).value_or(options.library);
  options.ranks = in_range("--ranks", request.ranks, max_verify_ranks);
  options.ranks_per_node = in_range("--ppn", request.ppn, 1, max_cores).value_or(options.ranks_per_node);
  options.root = in_range("--root", request.root, 0, max_verify_ranks);
  options.count = in_range("--count", request.count, 0, most_verified_elements);
  options.ops = parsed("--op", request.op, parse_reduce_ops).value_or(std::vector<ReduceOp>());
  options.type =
      parsed("--type", request.type, [](std::string_view name) { return &find_datatype(name); }).value_or(nullptr);
  if (!options.values.empty()) {
    if (options.collectives.empty()) options.collectives = {Collective::Reduce};
    require_one_trial(options);
  }

  VerifyResult result{.checks = verify(options, inputs.workers())};
  result.all_passed =
      std::ranges::all_of(result.checks, [](const Check& check) { return check.result.mistake.empty(); });
  return result;
}

}  // namespace collsim
