#include "analysis/tune/target.hpp"
#include "cli/commands.hpp"
#include "collectives/registry.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"
#include "output/catalogue.hpp"

namespace collsim::cli {
namespace {

/// By flag.
std::map<std::string, std::vector<std::string>> known_values() {
  std::map<std::string, std::vector<std::string>> values{{"platform", shipped_platforms.names()},
                                                         {"library", shipped_libraries.names()},
                                                         {"workload", shipped_scenarios.names()},
                                                         {"algorithm", {"auto", "all"}},
                                                         {"engine", engine_names()},
                                                         {"method", method_names()},
                                                         {"placement", {"block", "cyclic", "scattered"}},
                                                         {"format", {"table", "csv", "json"}}};
  std::erase_if(values["workload"], [](const std::string& name) {
    return load_yaml(shipped_scenarios.find(name)).find("workload") == nullptr;
  });
  values["benchmark"] = values["collective"] = names_of(all_collectives());
  for (const Algorithm& algorithm : all_algorithms()) add_once(values["algorithm"], std::string(algorithm.name));
  return values;
}

void write_case(std::ostream& out, const std::string& pattern, const std::vector<std::string>& words) {
  out << fmt::format("    {}) words={} ;;\n", pattern, shell_word(join(words, " ")));
}

void write_completion(std::ostream& out) {
  const std::vector<Command> commands = all_commands();
  std::vector<std::string> names{"--help", "--version"};
  out << "# Completion of collsim's commands for bash. Where nothing matches, bash offers files.\n"
         "_collsim() {\n"
         "  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]} words=\n"
         "  case \"${COMP_WORDS[1]} $previous $current\" in\n";
  for (const Command& command : commands) {
    names.push_back(command.name);
    std::vector<std::string> flags{"--help"};
    for (const Flag& flag : command.flags) flags.push_back("--" + flag.name);
    write_case(out, fmt::format("'{} '*' -'*", command.name), flags);
  }
  write_case(out, "'run --format '*", {"table", "csv", "json", "imb"});
  write_case(out, "'exec --algorithm '*", {});
  for (const auto& [flag, words] : known_values()) write_case(out, fmt::format("*' --{} '*", flag), words);
  write_case(out, "'tune --export '*", target_names());
  write_case(out, "'run run '* | 'sweep sweep '*", shipped_scenarios.names());
  write_case(out, "'list list '*", catalogue_sections());
  out << "  esac\n  [ \"$COMP_CWORD\" -gt 1 ] || words=" << shell_word(join(names, " "))
      << "\n  COMPREPLY=($(compgen -W \"$words\" -- \"$current\"))\n}\ncomplete -o default -F _collsim collsim\n";
}

ExitStatus print_completion(const Arguments& arguments) {
  Destination(arguments, "output").write(write_completion);
  return ExitStatus::Done;
}

}  // namespace

Command completion_command() {
  return {"completion",
          "Writes the completion for bash",
          "collsim completion -o collsim.bash",
          "",
          0,
          0,
          with_common_flags({}, {"output"}),
          print_completion};
}

}  // namespace collsim::cli
