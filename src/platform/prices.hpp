#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "core/setting.hpp"
#include "platform/fabric/fabric_spec.hpp"

namespace collsim {

/// Of one part, in any currency: the same for every link, or one for each.
struct Price {
  std::optional<double> for_any;
  std::vector<std::pair<LinkType, double>> by_link;

  /// Throws InputError.
  [[nodiscard]] static Price read(const Setting& setting);
  [[nodiscard]] Setting written() const;
  /// Absent if the link is not listed.
  [[nodiscard]] std::optional<double> on(const LinkType& link) const;
};

struct Prices {
  std::optional<Price> per_switch;
  std::optional<Price> per_cable;
  std::optional<Price> per_adapter;
  std::optional<double> per_node;
  std::optional<double> fixed;
  std::string currency;

  /// "169,400 USD"
  [[nodiscard]] std::string format(double amount) const;
  [[nodiscard]] bool are_known() const { return per_switch || per_cable || per_adapter || per_node || fixed; }
};

inline constexpr double highest_price = 1e15;

}  // namespace collsim
