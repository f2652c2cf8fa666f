#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <ostream>
#include <string>

#include "cli/arguments.hpp"
#include "output/documents/documents.hpp"
#include "output/html/reports.hpp"

namespace collsim::cli {

/// Where a command's result goes: standard output, or the file of `--output`. Made before the work, so that a file
/// which cannot be written is known at once.
class Destination {
 public:
  explicit Destination(const Arguments& arguments) : arguments_(&arguments) {}
  Destination(const Arguments& arguments, std::string_view flag);

  [[nodiscard]] bool is_file() const { return name_.value_or("-") != "-"; }
  [[nodiscard]] bool names_standard_output() const { return name_ == "-"; }
  void write(const std::function<void(std::ostream&)>& writer) const;
  /// The notes that the format has no room for go to standard error.
  template <typename CommandResult>
  void print(const CommandResult& result, Document document) const {
    document.settings = [&] { return settings_of(provenance_of(result), arguments_->repeating_command); };
    print_document(document);
  }
  template <typename CommandResult>
  void print(const CommandResult& result) const {
    print(result, document_of(result));
  }

 private:
  void print_document(const Document& document) const;

  const Arguments* arguments_;
  std::optional<std::string> name_;
};

void require_report_name(const Arguments& arguments);

/// The file of `--report`, if there is one.
class ReportFile {
 public:
  explicit ReportFile(const Arguments& arguments) : file_(arguments, "report"), command_(arguments.command_line) {
    require_report_name(arguments);
  }

  template <typename CommandResult>
  void write(const CommandResult& result) const {
    if (file_.is_file())
      file_.write([&](std::ostream& out) { report::page_of(result).write(out, provenance_of(result), command_); });
  }

 private:
  Destination file_;
  std::string command_;
};

}  // namespace collsim::cli
