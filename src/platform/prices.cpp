#include "platform/prices.hpp"

#include <fmt/format.h>
#include <cmath>
#include "core/text.hpp"

namespace collsim {
namespace {

double parse_price(std::string_view text) {
  const double price = to_real(text).value_or(-1);
  if (price < 0 || price > highest_price)
    throw InputError("{} is not a price: a number from 0 to {:g}, without a currency or separators", quote(text),
                     highest_price);
  return price;
}

Setting price_setting(double price) { return text_setting(fmt::format("{}", price)); }

}  // namespace

Price Price::read(const Setting& setting) {
  if (setting.kind == Setting::Kind::Text) return {.for_any = setting.as(parse_price)};
  if (setting.kind == Setting::Kind::List || setting.children.empty())
    setting.fail("expected a price, or one for each link, as in {HDR: 900, NDR: 1400}");
  Price price;
  for (const Setting& entry : setting.children) {
    const LinkType link = entry.key_as([](std::string_view name) { return LinkType(name); });
    if (price.on(link)) entry.fail("this link has a price already");
    price.by_link.emplace_back(link, entry.as(parse_price));
  }
  return price;
}

Setting Price::written() const {
  if (for_any) return price_setting(*for_any);
  Setting map;
  for (const auto& [link, price] : by_link) map.children.emplace_back(price_setting(price)).key = link.name();
  return map;
}

std::optional<double> Price::on(const LinkType& link) const {
  for (const auto& [listed, price] : by_link) {
    if (listed.is_same_as(link)) return price;
  }
  return for_any;
}

std::string Prices::format(double amount) const {
  const std::string number = fmt::format("{}", fmt::group_digits(std::llround(amount)));
  return currency.empty() ? number : number + " " + printable(currency);
}

}  // namespace collsim
