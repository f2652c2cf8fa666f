// Any bytes must give tables or an InputError. The seeds decide which reader gets the most attention.

#include <sstream>

#include "core/error.hpp"
#include "measurements/read.hpp"
#include "output/documents/documents.hpp"
#include "output/formats.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {  // NOLINT(readability-identifier-naming)
  using namespace collsim;
  try {
    ReadResult result;
    LineReader lines("input", std::string(data, size));
    read_measurements(lines, result.measurements);
    std::ostringstream out;
    find_format(format_names()[size % format_names().size()]).write(out, document_of(result), {});
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
