#include "cli/commands.hpp"
#include "core/text.hpp"
#include "output/catalogue.hpp"
#include "output/key_reference.hpp"

namespace collsim::cli {
namespace {

ExitStatus list_shipped(const Arguments& arguments) {
  std::string section;
  if (!arguments.operands.empty()) {
    const std::string& name = arguments.operands.front();
    section = same_name(name, "collectives") ? "algorithms"
                                             : catalogue_sections()[find_name(name, catalogue_sections(), "list")];
  }
  if (arguments.text("format") == "markdown") {
    if (section != "algorithms" && section != "platforms")
      throw InputError("--format: markdown is for 'collsim list algorithms' and 'collsim list platforms'");
    Destination(arguments, "output").write(section == "algorithms" ? write_algorithm_page : write_platform_key_page);
    return ExitStatus::Done;
  }
  const Format format = arguments.format();
  Destination(arguments, "output").write([&](std::ostream& out) { write_catalogue(out, section, format); });
  return ExitStatus::Done;
}

}  // namespace

Command list_command() {
  return {"list",
          "Lists platforms, libraries, scenarios and algorithms",
          "collsim list algorithms",
          "WHAT",
          0,
          1,
          with_common_flags({{"format", "NAME", "table (default), csv, json, or markdown for a reference page"}},
                            {"output"}),
          list_shipped};
}

}  // namespace collsim::cli
