#include "core/installation.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace collsim {

std::vector<std::string> Shipped::names() const {
  std::vector<std::string> found;
  std::error_code ignored;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (entry.path().extension() == ".yaml") found.push_back(entry.path().stem().string());
  }
  std::ranges::sort(found);
  return found;
}

std::filesystem::path Shipped::find(const std::string& name, const std::filesystem::path& base) const {
  const std::vector<std::string> known = names();
  for (const std::string& candidate : known) {
    if (same_name(candidate, name)) return folder / (candidate + ".yaml");
  }
  if (name == "-") return name;
  std::error_code ignored;
  if (!name.empty() && std::filesystem::exists(base / name, ignored)) return base / name;
  throw InputError("'{}' is neither a file nor a shipped {}. {}", printable(name), noun, suggest(name, known));
}

Installation::Installation(const std::filesystem::path& prefix) : prefix_(prefix) {
  if (std::error_code missing; !std::filesystem::is_directory(prefix / "share/collsim", missing))
    throw InputError("collsim is not installed in {}: it has no share/collsim", prefix.string());
}

std::filesystem::path Installation::prefix() const {
  return prefix_.empty() ? std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() : prefix_;
}

}  // namespace collsim
