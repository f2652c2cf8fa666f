#include "analysis/calibrate/bands.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "analysis/calibrate/model.hpp"
#include "core/lists.hpp"
#include "core/statistics.hpp"

namespace collsim {
namespace {

/// A further band must explain more than one stray row could.
constexpr double band_penalty = 3;
/// Only breaks the tie between a limit on the block and one on the total.
constexpr double unusual_limit_penalty = 1;

/// For each row on which an algorithm cannot run, or was too costly to simulate.
constexpr double unknown_penalty = 20;
/// To keep the search short, no limit is tried between sizes closer than this ratio, unless the last limit is that far.
constexpr double least_size_ratio = 1.2;
constexpr double largest_limit_ratio = 1.5;
/// Of equal candidates the first is taken, whatever the rounding.
constexpr double equal_loss = 1e-6;

/// Between neighbouring sizes: their geometric mean, to two digits.
std::vector<Bytes> limits_between(const std::vector<BandRow>& rows, Bytes BandRow::* size) {
  std::vector<double> sizes = mapped(rows, [&](const BandRow& row) { return std::max(1.0, (row.*size).real()); });
  std::ranges::sort(sizes);
  std::vector<Bytes> limits;
  for (std::size_t nth = 1; nth < sizes.size(); ++nth) {
    const bool is_far = limits.empty() || sizes[nth] > largest_limit_ratio * limits.back().real();
    if (sizes[nth] == sizes[nth - 1] || (sizes[nth] < least_size_ratio * sizes[nth - 1] && !is_far)) continue;
    const double middle = std::sqrt(sizes[nth - 1] * sizes[nth]);
    const double unit = std::max(1.0, std::pow(10, std::floor(std::log10(middle)) - 1));
    limits.emplace_back(std::llround(std::ceil(middle / unit) * unit));
  }
  return limits;
}

class BandSearch {
 public:
  BandSearch(const std::vector<BandRow>& rows, double scale, bool usually_by_total)
      : rows_(rows),
        scale_(scale),
        usually_by_total_(usually_by_total),
        block_limits_(limits_between(rows, &BandRow::block)) {
    if (std::ranges::any_of(rows, [](const BandRow& row) { return row.total != row.block; }))
      total_limits_ = limits_between(rows, &BandRow::total);
  }

  /// For the rows that are at or above both limits.
  const Banding& best_from(Bytes block, Bytes total) {
    if (const auto known = known_.find({block, total}); known != known_.end()) return known->second;
    std::vector<const BandRow*> left;
    for (const BandRow& row : rows_) {
      if (row.block >= block && row.total >= total) left.push_back(&row);
    }
    Banding best = best_single(left);
    for (const bool by_total : {false, true}) {
      for (const Bytes limit : by_total ? total_limits_ : block_limits_) {
        std::vector<const BandRow*> taken = left;
        std::erase_if(taken, [&](const BandRow* row) { return (by_total ? row->total : row->block) >= limit; });
        if (taken.empty() || taken.size() == left.size()) continue;
        Banding split = best_single(taken);
        const Banding& rest = by_total ? best_from(block, limit) : best_from(limit, total);
        const bool is_unusual = !total_limits_.empty() && by_total != usually_by_total_;
        split.loss += rest.loss + band_penalty + (is_unusual ? unusual_limit_penalty : 0);
        if (split.loss >= best.loss) continue;
        split.bands.front() = {.candidate = split.bands.front().candidate, .below = limit, .is_by_total = by_total};
        append(split.bands, rest.bands);
        best = std::move(split);
      }
    }
    return known_[{block, total}] = std::move(best);
  }

 private:
  [[nodiscard]] Banding best_single(const std::vector<const BandRow*>& rows) const {
    Banding best{.bands = {Band{}}, .loss = std::numeric_limits<double>::infinity()};
    std::vector<double> residuals(rows.size());
    for (std::size_t candidate = 0; candidate < rows.front()->residuals.size(); ++candidate) {
      std::ranges::transform(rows, residuals.begin(),
                             [&](const BandRow* row) { return row->residuals[candidate].value_or(0); });
      const auto is_unknown = [&](const BandRow* row) { return !row->residuals[candidate]; };
      double loss =
          band_loss(residuals, scale_) + unknown_penalty * static_cast<double>(std::ranges::count_if(rows, is_unknown));
      for (const BandRow* row : rows) loss += row->penalty_of(candidate);
      if (loss < best.loss - equal_loss) best = {.bands = {{.candidate = candidate}}, .loss = loss};
    }
    return best;
  }

  const std::vector<BandRow>& rows_;
  double scale_;
  bool usually_by_total_;
  std::vector<Bytes> block_limits_;
  std::vector<Bytes> total_limits_;
  std::map<std::pair<Bytes, Bytes>, Banding> known_;
};

}  // namespace

double band_loss(const std::vector<double>& residuals, double scale) {
  const double offset = median(residuals);
  double loss = 0;
  // The common factor costs a third of what it would as a plain error.
  for (const double residual : residuals)
    loss += (2 * soft_loss(residual - offset, scale) + soft_loss(residual, scale)) / 3;
  return loss;
}

Banding find_bands(const std::vector<BandRow>& rows, double scale, bool usually_by_total) {
  Banding banding = BandSearch(rows, scale, usually_by_total).best_from(no_bytes, no_bytes);
  // A change of the common factor alone is no change of algorithm.
  std::vector<Band>& bands = banding.bands;
  for (std::size_t nth = bands.size() - 1; nth-- > 0;) {
    const Band& next = bands[nth + 1];
    if (bands[nth].candidate == next.candidate && (!next.below || next.is_by_total == bands[nth].is_by_total))
      bands.erase(bands.begin() + static_cast<std::ptrdiff_t>(nth));
  }
  return banding;
}

}  // namespace collsim
