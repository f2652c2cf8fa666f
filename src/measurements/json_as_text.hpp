#pragma once

#include <optional>
#include <string>

namespace collsim {

/// The JSON of nccl-tests' `-J` or perftest's `--out_json`, as the text that the same run printed. Absent for any other
/// text. The environment that nccl-tests records may hold secrets, and is left out. Throws InputError.
[[nodiscard]] std::optional<std::string> json_as_text(const std::string& file, const std::string& json);

}  // namespace collsim
