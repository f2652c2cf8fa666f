#pragma once

#include <string>

namespace collsim {

/// A terminal's emphasis and colour. While they are off, text stays plain.
struct Styles {
  bool are_on = false;

  [[nodiscard]] std::string strong(const std::string& text) const {
    return are_on ? "\x1b[1m" + text + "\x1b[0m" : text;
  }
  [[nodiscard]] std::string caution(const std::string& text) const {
    return are_on ? "\x1b[33m" + text + "\x1b[0m" : text;
  }
};

}  // namespace collsim
