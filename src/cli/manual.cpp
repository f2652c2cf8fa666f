#include "cli/commands.hpp"
#include "core/text.hpp"

namespace collsim::cli {
namespace {

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char letter : text) {
    escaped += letter == '-' ? "\\-" : letter == '\\' ? "\\e" : letter == '\'' ? "\\(aq" : std::string(1, letter);
  }
  // Greek letters are the only text that is not ASCII.
  for (const auto& [letter, name] : {std::pair("α", "\\(*a"), std::pair("β", "\\(*b")}) {
    for (std::size_t at = 0; (at = escaped.find(letter, at)) != std::string::npos;) escaped.replace(at, 2, name);
  }
  return escaped;
}

void write_entry(std::ostream& out, std::string_view term, std::string_view meaning) {
  out << ".TP\n.B \"" << roff(term) << "\"\n" << roff(meaning) << '\n';
}

void write_manual(std::ostream& out) {
  out << ".TH COLLSIM 1 \"\" \"collsim " COLLSIM_VERSION
         "\"\n.ad l\n.nh\n"
         ".SH NAME\ncollsim \\- simulate MPI collectives on a cluster\n"
         ".SH SYNOPSIS\n.B collsim\n.I command\n[flags] [operands]\n.br\n.B collsim \\-\\-version\n"
         ".SH DESCRIPTION\n"
      << roff(collsim_summary) << "\nResults go to standard output; progress, notes and errors go to standard error.\n"
      << ".SH COMMANDS\n";
  for (const Command& command : all_commands()) {
    const std::string operand = command.operand + (command.most_operands > 1 ? "..." : "");
    out << ".SS \""
        << roff(fmt::format("collsim {} {}", command.name,
                            command.least_operands > 0 || operand.empty() ? operand : "[" + operand + "]"))
        << "\"\n"
        << roff(command.summary) << ". For example:\n.IP\n"
        << roff(command.example) << '\n';
    for (const Flag& flag : command.flags) {
      std::string names = "--" + flag.name;
      for (const std::string_view alias : split(flag.aliases, ','))
        names += alias.empty() ? "" : fmt::format(", {}", alias);
      write_entry(out, trim(names + " " + flag.value), flag.help);
    }
  }
  out << ".SH EXIT STATUS\n";
  write_entry(out, "0", "Done.");
  write_entry(out, "1", "A check failed, or the program under exec did.");
  write_entry(out, "2", "Bad input.");
  write_entry(out, "3", "An internal fault.");
  out << ".SH ENVIRONMENT\n";
  write_entry(out, "NO_COLOR", "Turns colour off.");
  out << ".SH FILES\nThese are under the prefix of the installation, such as /usr.\n";
  write_entry(out, "share/collsim", "Platforms, libraries, scenarios and examples.");
  write_entry(out, "share/doc/collsim", "Tutorials, file formats, the model and its measured errors.");
  out << ".SH SEE ALSO\n.BR smpicc (1)\n";
}

ExitStatus print_manual(const Arguments& arguments) {
  Destination(arguments, "output").write(write_manual);
  return ExitStatus::Done;
}

}  // namespace

Command manual_command() {
  return {.name = "manual",
          .summary = "Writes the man page",
          .example = "collsim manual | man -l -",
          .flags = with_common_flags({}, {"output"}),
          .run = print_manual};
}

}  // namespace collsim::cli
