#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>

#include "programs/job.hpp"

// Jobs as JSON: for a child process to rebuild them, and for a sweep to tell them apart.
namespace collsim {

[[nodiscard]] nlohmann::json site_to_json(const Machine& machine, const Library& library);
[[nodiscard]] Site read_site(const nlohmann::json& from);

/// The inverse of Program::to_json.
[[nodiscard]] std::unique_ptr<const Program> read_program(const nlohmann::json& from, const Site& site);

[[nodiscard]] nlohmann::json call_to_json(const Operation& operation, const Choice& choice);
void read_call(const nlohmann::json& from, Operation& operation, Choice& choice);

}  // namespace collsim
