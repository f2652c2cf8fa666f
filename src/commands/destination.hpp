#pragma once

#include <functional>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <ostream>
#include <string>

#include "collsim/collsim.hpp"
#include "commands/arguments.hpp"
#include "output/documents/documents.hpp"
#include "output/html/page.hpp"

namespace collsim::commands {

/// Runs the request, and offers its result to the console.
template <typename Request>
[[nodiscard]] auto perform(const Request& request, const Arguments& arguments, const RequestContext& context) {
  using Result = decltype(run(request, context));
  Result result = run(request, context);
  arguments.console->keep([&] {
    const std::shared_ptr<const Result> own = std::make_shared<const Result>(result);
    KeptResult kept{.document = [own, command = arguments.repeating_command, notes = arguments.is_on("notes")] {
      Document document = document_of(*own);
      document.shows_details = notes;
      document.settings = [own, command] { return settings_of(provenance_of(*own), command); };
      return document;
    }};
    if constexpr (requires { report::page_of(*own); }) {
      kept.write_report = [own, command = arguments.command_line](std::ostream& out) {
        report::page_of(*own).write(out, provenance_of(*own), command);
      };
    }
    if constexpr (std::is_same_v<Result, SweepResult>) return own->rows.empty() ? KeptResult() : kept;
    return kept;
  });
  return result;
}

template <typename Request>
[[nodiscard]] auto perform(const Request& request, const Arguments& arguments) {
  return perform(request, arguments, arguments.context());
}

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
    document.shows_details = arguments_->is_on("notes");
    print_document(document);
  }
  template <typename CommandResult>
  void print(const CommandResult& result) const {
    print(result, document_of(result));
  }

 private:
  void write_styled(const std::function<void(std::ostream&, Styles)>& writer) const;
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

}  // namespace collsim::commands
