#pragma once

#include <functional>
#include <ostream>
#include <string>

#include "collsim/context.hpp"
#include "output/document.hpp"

namespace collsim::commands {

/// A command's result, whatever its type. It owns that, and a document must not outlive it.
struct KeptResult {
  std::function<Document()> document;
  /// Empty if the command has no report.
  std::function<void(std::ostream&)> write_report;
};

/// What a command talks to: the terminal, or the Python module.
class Console {
 public:
  virtual ~Console() = default;

  /// With the installation, the display of progress and, if the console has its own way to stop the work, that.
  [[nodiscard]] virtual RequestContext context() = 0;
  /// Whether this process may be one of several that a launcher has started with the same command.
  [[nodiscard]] virtual bool may_be_one_of_many() const { return false; }
  virtual void show(const Note& note) = 0;
  /// Why the command ends with CheckFailed.
  virtual void show_failure(const std::string& line) = 0;
  /// To standard output.
  virtual void print(const std::function<void(std::ostream&, Styles)>& writer) = 0;
  /// Is offered each result, and calls `copy` if it wants that.
  virtual void keep(const std::function<KeptResult()>& /*copy*/) {}
};

}  // namespace collsim::commands
