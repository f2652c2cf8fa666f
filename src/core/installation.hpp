#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace collsim {

/// A folder of YAML files that come with collsim.
struct Shipped {
  std::filesystem::path folder;
  std::string_view noun;

  [[nodiscard]] std::vector<std::string> names() const;
  /// The file of that shipped name, or else the user's own file, taken relative to `base`. Throws InputError.
  [[nodiscard]] std::filesystem::path find(const std::string& name, const std::filesystem::path& base = {}) const;
};

/// Where collsim's data and helper programs are.
class Installation {
 public:
  /// The one that the running program is a part of.
  Installation() = default;
  /// Throws InputError if collsim is not there.
  explicit Installation(const std::filesystem::path& prefix);

  [[nodiscard]] std::filesystem::path prefix() const;
  [[nodiscard]] Shipped platforms() const { return {prefix() / "share/collsim/platforms", "platform"}; }
  [[nodiscard]] Shipped libraries() const { return {prefix() / "share/collsim/libraries", "library"}; }
  [[nodiscard]] Shipped scenarios() const { return {prefix() / "share/collsim/scenarios", "scenario"}; }
  [[nodiscard]] Shipped gpus() const { return {prefix() / "share/collsim/gpus", "GPU model"}; }
  [[nodiscard]] Shipped hardware() const { return {prefix() / "share/collsim/hardware", "list of hardware"}; }
  /// A helper program or module.
  [[nodiscard]] std::string helper(std::string_view name) const { return prefix() / "libexec/collsim" / name; }

 private:
  std::filesystem::path prefix_;
};

}  // namespace collsim
