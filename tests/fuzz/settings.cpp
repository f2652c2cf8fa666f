// Any bytes must give a platform, a library or an InputError.

#include "collectives/library.hpp"
#include "core/yaml.hpp"
#include "platform/platform_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {  // NOLINT(readability-identifier-naming)
  using namespace collsim;
  try {
    const Setting settings = parse_yaml("input", std::string(data, size));
    if (settings.find("rules") != nullptr) {
      const Library library(settings, "input", {});
    } else {
      const Platform platform = read_platform({.content = settings}, {}, {});
      if (platform.fabric.node_count() <= 1000)
        const Machine machine(std::make_shared<const Platform>(platform), {40, 1}, {});
    }
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
