#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/units.hpp"

namespace collsim {

/// The largest size that collsim takes, for a message or a memory.
inline constexpr Bytes max_size = 1024 * 1024 * GiB;

// Each parser throws InputError with the cause; the caller adds the place. None accepts a negative value.

/// `4096`, `4KiB`, `1.5 MB`. A bare K, M or G is binary, as in MPI's own settings.
[[nodiscard]] Bytes parse_size(std::string_view text);
/// `200ns`, `1.2us`. Only 0 may go without a unit.
[[nodiscard]] Seconds parse_time(std::string_view text);
/// `56Gb/s`, `6.3GB/s`, `unlimited`.
[[nodiscard]] Rate parse_rate(std::string_view text);
/// `0.16ns`, `0.16ns/B`, or the rate that is its inverse.
[[nodiscard]] ByteTime parse_byte_time(std::string_view text);
/// `20%` or `0.2`.
[[nodiscard]] double parse_fraction(std::string_view text);
/// On the time of computation: from 0 to a million.
[[nodiscard]] double parse_compute_factor(std::string_view text);
/// A whole number from `least` to `most`.
[[nodiscard]] int parse_count(std::string_view text, int least, int most);
/// `yes`, `no`, `true`, `false`, `on`, `off`.
[[nodiscard]] bool parse_switch(std::string_view text);
/// Sizes and doubling ranges, separated by commas: `8,30,1KiB:4MiB`. A range from 0 goes 0, 1, 2, 4.
[[nodiscard]] std::vector<Bytes> parse_sizes(std::string_view text);
/// The same for whole numbers from 1 to `most`.
[[nodiscard]] std::vector<int> parse_counts(std::string_view text, int most);

/// Exact: `30 B`, `4 KiB`, `4100 B`.
[[nodiscard]] std::string format_size(Bytes size);
/// The same without the space, as in a file.
[[nodiscard]] std::string format_size_tightly(Bytes size);
/// Rounded to the largest unit: `4.004 GiB`.
[[nodiscard]] std::string format_memory(Bytes size);
[[nodiscard]] std::string format_time(Seconds time);
[[nodiscard]] std::string format_rate(Rate rate);

}  // namespace collsim
