#pragma once

#include <functional>
#include <ostream>

#include "cli/arguments.hpp"

namespace collsim::cli {

/// Where a command's result goes: standard output, or the file of `--output`. Made before the work, so that a file
/// which cannot be written is known at once.
class Destination {
 public:
  Destination() = default;
  Destination(const Arguments& arguments, std::string_view flag);

  [[nodiscard]] bool is_file() const { return file_.has_value(); }
  [[nodiscard]] bool is_given() const { return is_given_; }
  void write(const std::function<void(std::ostream&)>& writer) const;

 private:
  std::optional<std::string> file_;
  bool is_given_ = false;
};

}  // namespace collsim::cli
