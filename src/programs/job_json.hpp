#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>

#include "programs/job.hpp"

// Jobs as JSON: for a child process to rebuild them, and for a sweep to tell them apart.
namespace collsim {

[[nodiscard]] nlohmann::json site_to_json(const Machine& machine, const Library& library);
/// Of a layout; empty if it has none.
[[nodiscard]] nlohmann::json other_jobs_to_json(const Layout& layout);
[[nodiscard]] Site read_site(const nlohmann::json& from);

[[nodiscard]] nlohmann::json program_to_json(const Job& job);
[[nodiscard]] Job read_job(const nlohmann::json& program, const Site& site);
[[nodiscard]] nlohmann::json call_to_json(const Operation& operation, const Choice& choice);
void read_call(const nlohmann::json& from, Operation& operation, Choice& choice);

}  // namespace collsim
