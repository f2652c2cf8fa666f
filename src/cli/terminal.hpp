#pragma once

#include "commands/console.hpp"

namespace collsim::cli {

/// Results go to standard output, and all else to standard error. Colour is for a terminal, unless NO_COLOR is set.
class Terminal final : public commands::Console {
 public:
  [[nodiscard]] RequestContext context() override;
  [[nodiscard]] bool may_be_one_of_many() const override;
  void show(const Note& note) override;
  void show_failure(const std::string& line) override;
  void print(const std::function<void(std::ostream&, Styles)>& writer) override;
};

}  // namespace collsim::cli
