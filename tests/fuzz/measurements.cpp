// Any bytes must give tables, pairs, a fabric or an InputError. The seeds decide which reader gets the most attention.

#include <sys/mman.h>
#include <unistd.h>

#include <sstream>

#include "analysis/locate/locate.hpp"
#include "core/error.hpp"
#include "measurements/read.hpp"
#include "output/documents/documents.hpp"
#include "output/formats.hpp"
#include "platform/import/import.hpp"
#include "platform/platform_file.hpp"

namespace {

/// For readers that open a file themselves.
std::string as_file(const char* data, std::size_t size) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) < 0) std::abort();
  return fmt::format("/proc/self/fd/{}", file);
}

void allowing_refusal(const std::function<void()>& read) {
  try {
    read();
  } catch (const collsim::InputError&) {
    return;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {  // NOLINT(readability-identifier-naming)
  using namespace collsim;
  static const Platform platform = load_platform(std::string(default_platform), {}, {});
  const std::string file = as_file(data, size);
  allowing_refusal([&] {
    const ReadResult result{.measurements = read_measurements({file})};
    std::ostringstream out;
    find_format(format_names()[size % format_names().size()]).write(out, document_of(result), {});
  });
  allowing_refusal([&] { static_cast<void>(locate(read_pair_runs({file}, {}), {.platform = platform})); });
  allowing_refusal([&] { static_cast<void>(import_fabric(platform, file, std::nullopt)); });
  return 0;
}
