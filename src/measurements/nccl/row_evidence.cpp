#include "measurements/nccl/row_evidence.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "collectives/collective.hpp"
#include "core/text.hpp"
#include "measurements/columns/cells.hpp"
#include "platform/placement/placement.hpp"

namespace collsim {
namespace {

/// Beyond this, two decimals cannot tell one count from the next.
constexpr int most_ranks_from_ratio = 1024;
constexpr int usual_gpus_per_node = 8;

double bytes_of_type(std::string_view type) {
  if (type == "double" || type.ends_with("64")) return 8;
  if (type == "half" || type.ends_with("16")) return 2;
  return type.ends_with("int8") || type.starts_with("f8") || type == "char" ? 1 : 4;
}

/// Half of a printed figure's last digit, and a little more. A spreadsheet may have dropped zeros at its end.
double rounding_of(std::string_view number, double value) {
  const std::size_t mark = number.find_last_of(".,");
  const bool has_two_decimals = mark != std::string_view::npos && number.size() - mark > 2;
  return has_two_decimals || value < 1000 ? 0.0051 : 0.51;
}

}  // namespace

void RowEvidence::add(const Cell& first, const Cell& last) {
  has_redop_column_ = !first("redop").empty();
  has_root_column_ = !first("root").empty();
  reduces_ = has_redop_column_ && first("redop") != "none";
  is_rooted_ = has_root_column_ && first("root") != "-1";
  for (const std::string_view check : {"#wrong", "error"}) {
    if (!first(check).empty() && first(check) != "N/A") lacks_in_place_ = last(check) == "N/A";
  }
  const double counted = static_cast<double>(read_whole(first("count")).value_or(0)) * bytes_of_type(first("type"));
  const double size = static_cast<double>(read_whole(first("size")).value_or(0));
  if (counted > 0 && size >= counted && size <= counted * max_ranks)
    blocks_ = static_cast<int>(std::lround(size / counted));
  const double algorithm_rate = read_decimal(first("algbw")).value_or(0);
  const double bus_rate = read_decimal(first("busbw")).value_or(0);
  const double rounding = rounding_of(first("busbw"), bus_rate);
  if (algorithm_rate <= rounding || bus_rate <= 0) return;
  least_ratio_ = std::max(least_ratio_, (bus_rate - rounding) / (algorithm_rate + rounding));
  most_ratio_ = std::min(most_ratio_, (bus_rate + rounding) / (algorithm_rate - rounding));
}

std::string RowEvidence::benchmark() const {
  if (is_rooted_) return reduces_ ? "Reduce" : blocks_ > 1 ? "Gather or Scatter" : "Bcast";
  if (reduces_ && blocks_ > 1) return "Reduce_scatter";
  if (least_ratio_ == 0) return {};
  // Rows that contradict each other still lie on one side of 1.
  const bool is_even = least_ratio_ <= 1 && most_ratio_ >= 1;
  if (reduces_ && is_even && lacks_in_place_ == true) return "Sendrecv";
  if (reduces_) return most_ratio_ >= 1 ? "Allreduce" : "Reduce_scatter";
  if (is_even && blocks_ > 1 && blocks_ * (most_ratio_ - least_ratio_) < 1) return "Hypercube";
  // Allgather and alltoall print the same figures. But alltoall has no in-place call, and had a redop column first.
  if (!has_root_column_) return has_redop_column_ ? "Alltoall" : "Allgather";
  if (!lacks_in_place_) return "Allgather or Alltoall";
  return *lacks_in_place_ ? "Alltoall" : "Allgather";
}

std::optional<bool> RowEvidence::allows(std::string_view benchmark, int ranks) const {
  if (blocks_ > 1) return ranks == blocks_;
  if (find_collective(benchmark) != Collective::Allreduce || least_ratio_ == 0 || least_ratio_ > most_ratio_)
    return std::nullopt;
  const double ratio = 2.0 * (ranks - 1) / ranks;
  return ratio >= least_ratio_ && ratio <= most_ratio_;
}

std::optional<int> RowEvidence::ranks(std::string_view benchmark) const {
  if (blocks_ > 1) return blocks_;
  if (allows(benchmark, most_ranks_from_ratio + 1).value_or(true)) return std::nullopt;
  std::vector<int> counts;
  for (int ranks = 2; ranks <= most_ranks_from_ratio; ++ranks) {
    if (allows(benchmark, ranks) == true) counts.push_back(ranks);
  }
  if (counts.size() > 1) std::erase_if(counts, [](int ranks) { return ranks % usual_gpus_per_node != 0; });
  if (counts.size() > 1)
    std::erase_if(counts, [](int ranks) { return !std::has_single_bit(static_cast<unsigned>(ranks)); });
  return counts.size() == 1 ? std::optional(counts.front()) : std::nullopt;
}

}  // namespace collsim
