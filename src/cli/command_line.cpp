#include "cli/command_line.hpp"

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <iostream>

#include "commands/commands.hpp"
#include "commands/progress.hpp"
#include "core/error.hpp"
#include "core/installation.hpp"
#include "core/process.hpp"
#include "core/text.hpp"

namespace collsim::cli {
namespace {

using commands::Arguments;
using commands::Flag;

Styles styles_for(int descriptor) {
  const bool is_refused =
      !environment_variable("NO_COLOR").value_or("").empty() || environment_variable("TERM") == "dumb";
  return {.are_on = !is_refused && isatty(descriptor) != 0};
}

/// Results go to standard output, and all else to standard error. Colour is for a terminal, unless NO_COLOR is set.
class Terminal final : public commands::Console {
 public:
  [[nodiscard]] RequestContext context() override {
    return {.prefix = Installation().prefix(),
            .on_progress = commands::ProgressDisplay(std::cerr, isatty(STDERR_FILENO) != 0)};
  }
  /// A shell that a launcher started passes its variables on to commands that no other task runs.
  [[nodiscard]] bool may_be_one_of_many() const override { return isatty(STDIN_FILENO) == 0; }
  void show(const Note& note) override {
    std::cerr << (note.kind == Note::Kind::Warning ? styles_for(STDERR_FILENO).caution("warning: ") : "note: ")
              << printable(note.text) << '\n';
  }
  void show_failure(const std::string& line) override { std::cerr << line << '\n'; }
  void print(const std::function<void(std::ostream&, Styles)>& writer) override {
    writer(std::cout, styles_for(STDOUT_FILENO));
    if (!std::cout.flush()) throw InputError("standard output cannot be written");
  }
};

void declare(CLI::App& app, const Command& command) {
  app.allow_extras();
  app.footer("Example:\n  " + command.example);
  if (command.most_operands > 0)
    app.add_option(command.operand)
        ->expected(0, -1)
        ->allow_extra_args()
        ->type_name("")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  const std::vector<std::string>& usual = command.usual_flags;
  const auto place_of = [&](const Flag& flag) { return std::ranges::find(usual, flag.name); };
  std::vector<Flag> flags = command.flags;
  std::ranges::stable_sort(flags, {}, place_of);
  for (const Flag& flag : flags) {
    const std::string names = "--" + flag.name + (flag.aliases.empty() ? "" : "," + flag.aliases);
    CLI::Option* option = flag.value.empty() ? app.add_flag(names) : app.add_option(names)->type_name(flag.value);
    if (!usual.empty() && place_of(flag) == usual.end()) option->group("Rarer options");
    option->description(flag.help)->multi_option_policy(flag.repeats ? CLI::MultiOptionPolicy::TakeAll
                                                                     : CLI::MultiOptionPolicy::TakeLast);
  }
}

/// As a shell would take it.
std::string as_typed(const std::string& program, std::span<char*> words) {
  std::string line = program;
  for (const std::string_view word : words.subspan(1)) line += " " + shell_word(word);
  return line;
}

Arguments collect(const CLI::App& app, const Command& command, std::span<char*> after_dashes,
                  std::string command_line) {
  Arguments arguments{.command_line = std::move(command_line)};
  std::vector<std::string> known;
  for (const Flag& flag : command.flags) {
    known.push_back("--" + flag.name);
    const std::vector<std::string>& values = app.get_option(known.back())->results();
    if (!values.empty()) arguments.flags[flag.name] = values;
  }
  for (const std::string& word : app.remaining()) {
    if (!word.starts_with('-')) throw InputError("unexpected argument {}. Try: {}", quote(word), command.example);
    const std::string name = word.substr(0, word.find('='));
    throw InputError("unknown flag {}. {}", quote(name), suggest(name, known));
  }
  if (command.most_operands > 0) arguments.operands = app.get_option(command.operand)->results();
  append(arguments.operands, after_dashes);
  return arguments;
}

ExitStatus dispatch(const std::string& program, const std::string& summary, const std::vector<Command>& commands,
                    std::span<char*> words) {
  CLI::App app(summary, program);
  app.set_version_flag("--version", program + " " COLLSIM_VERSION);
  app.get_formatter()->column_width(32);
  app.allow_extras();
  app.require_subcommand(0, 1);
  for (const Command& command : commands) {
    const bool is_usual = contains(commands::first_questions, "collsim " + command.name);
    declare(commands.size() == 1
                ? app
                : *app.add_subcommand(command.name, command.summary)->group(is_usual ? "Commands" : "More commands"),
            command);
  }
  // What follows two dashes is operands, whatever it looks like.
  const std::size_t own_words = index_of(words, std::string_view("--"));
  const std::span<char*> after_dashes = words.subspan(std::min(own_words + 1, words.size()));
  std::vector<const char*> own(words.begin(), words.begin() + static_cast<std::ptrdiff_t>(own_words));
  // mpirun's spelling.
  std::ranges::replace(own, std::string_view("-np"), "--np");
  try {
    app.parse(static_cast<int>(own.size()), own.data());
  } catch (const CLI::Success& request) {
    app.exit(request);
    return ExitStatus::Done;
  } catch (const CLI::ParseError& error) {
    throw InputError("{}. See --help", printable(error.what()));
  }
  Terminal terminal;
  if (commands.size() == 1)
    return run_on(terminal, commands.front(), collect(app, commands.front(), after_dashes, as_typed(program, words)));
  const std::vector<std::string> names = names_of(commands);
  if (!app.remaining().empty())
    throw InputError("unknown command {}. {}", quote(app.remaining().front()), suggest(app.remaining().front(), names));
  if (app.get_subcommands().empty()) {
    std::cout << summary << "\n\n" << commands::first_questions << "\n'collsim --help' lists all commands.\n";
    return ExitStatus::Done;
  }
  const CLI::App& chosen = *app.get_subcommands().front();
  const Command& command = commands[find_name(chosen.get_name(), names, "command")];
  return run_on(terminal, command, collect(chosen, command, after_dashes, as_typed(program, words)));
}

}  // namespace

ExitStatus run_program(const std::string& program, const std::string& summary, const std::vector<Command>& commands,
                       std::span<char*> words) {
  try {
    return dispatch(program, summary, commands, words);
  } catch (const InputError& error) {
    std::cerr << program << ": " << error.what() << '\n';
    return ExitStatus::BadInput;
  } catch (const std::bad_alloc&) {
    std::cerr << program << ": out of memory. Use fewer ranks, or --jobs 1\n";
    return ExitStatus::BadInput;
  } catch (const std::exception& error) {
    std::cerr << program << ": internal fault: " << error.what() << '\n';
    return ExitStatus::InternalFault;
  }
}

}  // namespace collsim::cli
