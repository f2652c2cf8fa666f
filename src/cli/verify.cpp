#include "analysis/verify/given_values.hpp"
#include "cli/commands.hpp"
#include "core/text.hpp"
#include "output/verify_output.hpp"

namespace collsim::cli {
namespace {

VerifyRequest verify_request(const Arguments& arguments) {
  VerifyRequest request;
  for (const std::string& name : arguments.names("collective"))
    request.collectives.push_back(flag_setting("--collective", name).as(parse_collective));
  request.values = arguments.get("values", parse_rank_values).value_or(RankValues());
  request.algorithm = arguments.text("algorithm").value_or(request.values.empty() ? "all" : "auto");
  request.library = arguments.library().value_or(request.library);
  request.ranks = arguments.counts("ranks", max_verify_ranks);
  request.ranks_per_node = arguments.count("ppn", 1, max_cores).value_or(request.ranks_per_node);
  request.root = arguments.count("root", 0, max_verify_ranks);
  request.count = arguments.count("count", 0, 1 << 24);
  request.ops = arguments
                    .get("op",
                         [](std::string_view name) {
                           return same_name(name, "all") ? all_reduce_ops() : std::vector{parse_reduce_op(name)};
                         })
                    .value_or(std::vector<ReduceOp>());
  request.type = arguments.get("type", [](std::string_view name) { return &find_datatype(name); }).value_or(nullptr);
  if (request.values.empty()) return request;

  if (request.collectives.empty()) request.collectives = {Collective::Reduce};
  if (request.collectives.size() > 1 || request.ops.size() > 1)
    throw InputError("--values goes with one collective and one operation");
  if (request.count ||
      (!request.ranks.empty() && request.ranks != std::vector{static_cast<int>(request.values.size())})) {
    throw InputError("--values is for {}, and fixes the count; leave out --ranks and --count",
                     counted(std::ssize(request.values), "rank"));
  }
  return request;
}

ExitStatus verify_algorithms(const Arguments& arguments) {
  const Format format = arguments.format();
  const Destination result(arguments, "output");
  const std::vector<Check> checks = verify(verify_request(arguments), arguments.workers());
  result.write([&](std::ostream& out) { write_checks(out, checks, format); });
  return all_passed(checks) ? ExitStatus::Done : ExitStatus::CheckFailed;
}

}  // namespace

Command verify_command() {
  return {"verify",
          "Runs algorithms on real data under SMPI, and checks the results",
          "collsim verify --collective reduce --op prod --values 1,2,3,4,5",
          "",
          0,
          0,
          with_common_flags(
              {{"collective", "NAMES", "Default: all of them", "--benchmark"},
               {"algorithm", "NAME", "all (default), auto (default with --values), or a name"},
               {"values", "LIST", "One value a rank: 1,2,3. Or an array each: '1,2;3,4'"},
               {"op", "NAME",
                "max, min, sum, prod, land, band, lor, bor, lxor, bxor, maxloc,\nminloc, concat (which does not "
                "commute), or all"},
               {"type", "NAME", "int, double, double-int, ... (default: all that the operation takes)", "--datatype"},
               {"ranks", "COUNTS", "Default: several, from 1 to 13"},
               {"ppn", "N", "Ranks a node, for two-level algorithms (default 3)"},
               {"root", "RANK", "Default: several"},
               {"count", "N", "Elements in a block or vector (default: several)"}},
              {"library", "format", "output", "jobs"}),
          verify_algorithms};
}

}  // namespace collsim::cli
