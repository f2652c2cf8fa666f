// Any bytes must give tables or an InputError. The seeds decide which reader gets the most attention.

#include <sstream>

#include "core/error.hpp"
#include "measurements/read.hpp"
#include "output/read_output.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {  // NOLINT(readability-identifier-naming)
  using namespace collsim;
  try {
    Measurements measurements;
    LineReader lines("input", std::string(data, size));
    read_measurements(lines, measurements);
    std::ostringstream out;
    write_measurements(out, measurements, static_cast<Format>(size % 3));
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
