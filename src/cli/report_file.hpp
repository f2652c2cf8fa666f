#pragma once

#include "cli/destination.hpp"
#include "output/report/reports.hpp"

namespace collsim::cli {

/// The file of `--report`, if there is one. Like any Destination, it is made before the work.
class ReportFile {
 public:
  explicit ReportFile(const Arguments& arguments) : file_(arguments, "report"), command_(arguments.command_line) {
    if (is_wanted() && !file_.is_file()) throw InputError("--report needs a file name");
  }

  [[nodiscard]] bool is_wanted() const { return file_.is_given(); }
  void write(report::Page page, const Platform* platform) const {
    file_.write([&](std::ostream& out) { page.write(out, command_, platform); });
  }

 private:
  Destination file_;
  std::string command_;
};

}  // namespace collsim::cli
