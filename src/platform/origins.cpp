#include "platform/origins.hpp"

#include "core/error.hpp"

namespace collsim {

std::string Origins::place_of(std::string_view key) const {
  const auto known = places_.find(key);
  return known != places_.end() ? known->second : std::string(key);
}

void Origins::fail(std::string_view key, std::string_view cause) const {
  throw InputError("{}: {}", place_of(key), cause);
}

}  // namespace collsim
