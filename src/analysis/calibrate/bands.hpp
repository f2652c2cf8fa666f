#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/units.hpp"

// Divides a collective's measurements into ranges of size, each explained by one algorithm.
namespace collsim {

struct BandRow {
  Bytes block;
  Bytes total;
  /// Under each candidate algorithm: the logarithm of measured over simulated time, if it could be simulated.
  std::vector<std::optional<double>> residuals;
  /// The candidate that a typical library would choose.
  std::size_t usual = 0;
  /// What it adds to the loss to take another. On a few nodes, many algorithms fit about as well.
  double unusual_penalty = 0;

  [[nodiscard]] double penalty_of(std::size_t candidate) const { return candidate == usual ? 0 : unusual_penalty; }
};

/// It takes the rows below its limit that no earlier band took. The last has no limit.
struct Band {
  std::size_t candidate = 0;
  std::optional<Bytes> below;
  bool is_by_total = false;
};

struct Banding {
  std::vector<Band> bands;
  double loss = 0;
};

/// The loss of giving rows to one algorithm, whose times may all be off by a moderate common factor.
[[nodiscard]] double band_loss(const std::vector<double>& residuals, double scale);

/// The bands with the least loss, where each costs a penalty. If the rows cannot tell a limit on the block from one on
/// the total, `usually_by_total` decides.
[[nodiscard]] Banding find_bands(const std::vector<BandRow>& rows, double scale, bool usually_by_total);

}  // namespace collsim
