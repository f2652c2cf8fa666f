#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/setting.hpp"

namespace collsim {

/// Where each key and section of a platform was stated, so that a mistake that shows only later still names its place.
class Origins {
 public:
  void record(std::string key, const Setting& setting) { places_[std::move(key)] = setting.place(); }
  [[nodiscard]] bool has(std::string_view key) const { return places_.contains(key); }
  /// "FILE:LINE: KEY" or the flag. For a value that a program has set, the key alone.
  [[nodiscard]] std::string place_of(std::string_view key) const {
    const auto known = places_.find(key);
    return known != places_.end() ? known->second : std::string(key);
  }
  [[nodiscard]] bool is_from_flag(std::string_view key) const { return place_of(key).starts_with("--"); }
  [[noreturn]] void fail(std::string_view key, std::string_view cause) const {
    throw InputError("{}: {}", place_of(key), cause);
  }

 private:
  std::map<std::string, std::string, std::less<>> places_;
};

}  // namespace collsim
