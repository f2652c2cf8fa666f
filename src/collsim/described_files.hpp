#pragma once

#include <functional>
#include <string>
#include <vector>

#include "collsim/requests.hpp"
#include "measurements/measurements.hpp"

// The flags that say something about one file, as `FILE=VALUE`. Each function throws InputError, naming the flag.
namespace collsim {

/// Calls `describe` with each entry's value, for each place in `files` that the entry names.
void for_described_files(const std::string& flag, const std::vector<std::string>& entries,
                         const std::vector<std::string>& files,
                         const std::function<void(std::size_t, const std::string&)>& describe);

/// Applies `--ranks-of`, `--ppn-of` and `--hosts-of`.
void describe_tables(const MeasuredRunsRequest& request, std::vector<MeasuredTable>& tables);

}  // namespace collsim
