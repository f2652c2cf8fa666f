#include "programs/verify/datatype.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <complex>
#include <concepts>
#include <cstring>

#include "core/error.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

template <typename Value>
struct Located {
  Value value;
  int rank;
};

/// A number, and ten to the power of its length. Both wrap at 64 bits, which keeps the operation associative.
struct Digits {
  std::uint64_t value;
  std::uint64_t scale;
};

/// The serial implementation for one type. This general form serves integers, bytes and bool.
template <typename Value>
struct Serial {
  static Value wrap(std::uint64_t number) { return static_cast<Value>(number); }
  static Value combine(ReduceOp op, Value a, Value b) {
    // Unsigned arithmetic wraps, as MPI's integer operations do in practice.
    const std::uint64_t x = static_cast<std::uint64_t>(a);  // NOLINT(bugprone-signed-char-misuse)
    const std::uint64_t y = static_cast<std::uint64_t>(b);  // NOLINT(bugprone-signed-char-misuse)
    switch (op) {
      case ReduceOp::Max: return std::max(a, b);
      case ReduceOp::Min: return std::min(a, b);
      case ReduceOp::Sum: return wrap(x + y);
      case ReduceOp::Prod: return wrap(x * y);
      case ReduceOp::Land: return static_cast<Value>(x != 0 && y != 0);
      case ReduceOp::Lor: return static_cast<Value>(x != 0 || y != 0);
      case ReduceOp::Lxor: return static_cast<Value>((x != 0) != (y != 0));
      case ReduceOp::Band: return static_cast<Value>(x & y);
      case ReduceOp::Bor: return static_cast<Value>(x | y);
      default: return static_cast<Value>(x ^ y);
    }
  }
  static Value generate(ReduceOp op, std::uint64_t random, int /*rank*/, int ranks) {
    // One rank in a few decides an AND or an OR; otherwise every result would be the same.
    const bool decides = (random >> 32) % (2 * static_cast<std::uint64_t>(ranks)) == 0;
    switch (op) {
      case ReduceOp::Prod: return wrap(random | 1);
      case ReduceOp::Land: return static_cast<Value>(decides ? 0 : 1 + random % 3);
      case ReduceOp::Lor: return static_cast<Value>(decides ? 1 + random % 3 : 0);
      case ReduceOp::Lxor: return static_cast<Value>(random % 3);
      case ReduceOp::Band: return static_cast<Value>(decides ? random : ~std::uint64_t{0});
      case ReduceOp::Bor: return static_cast<Value>(decides ? random : 0);
      default: return static_cast<Value>(random);
    }
  }
  static Value parse(std::string_view text, int /*rank*/) {
    using Limits = std::numeric_limits<Value>;
    std::conditional_t<Limits::is_signed, std::int64_t, std::uint64_t> number = 0;
    const std::from_chars_result result = std::from_chars(text.begin(), text.end(), number);
    if (result.ec != std::errc{} || result.ptr != text.end() || std::cmp_less(number, +Limits::min()) ||
        std::cmp_greater(number, +Limits::max())) {
      throw InputError("{} is not a whole number from {} to {}", quote(text), +Limits::min(), +Limits::max());
    }
    return static_cast<Value>(number);
  }
  static std::string format(Value value) { return std::to_string(+value); }
  static bool agree(Value a, Value b, double /*scale*/) { return a == b; }
  static double magnitude(Value /*value*/) { return 0; }
};

template <std::floating_point Value>
struct Serial<Value> {
  static Value combine(ReduceOp op, Value a, Value b) {
    return op == ReduceOp::Max   ? std::max(a, b)
           : op == ReduceOp::Min ? std::min(a, b)
           : op == ReduceOp::Sum ? a + b
                                 : a * b;
  }
  /// Small whole numbers and powers of two, so that no order of operations rounds.
  static Value generate(ReduceOp op, std::uint64_t random, int /*rank*/, int ranks) {
    if (op != ReduceOp::Prod) return static_cast<Value>(static_cast<int>(random % 201) - 100);
    return static_cast<Value>((random % 2 == 0 ? 1 : -1) * ((random >> 32) % ranks < 4 ? 2 : 1));
  }
  static Value parse(std::string_view text, int /*rank*/) {
    const std::optional<double> number = to_real(text);
    if (!number || std::abs(*number) > std::numeric_limits<Value>::max())
      throw InputError("{} is not a number of this type", quote(text));
    return static_cast<Value>(*number);
  }
  static std::string format(Value value) {
    return fmt::format("{}", static_cast<std::conditional_t<sizeof(Value) <= sizeof(double), Value, double>>(value));
  }
  static bool agree(Value a, Value b, double scale) {
    return a == b ||
           std::abs(a - b) <= 64 * std::numeric_limits<Value>::epsilon() * std::max<long double>(scale, std::abs(a));
  }
  static double magnitude(Value value) { return static_cast<double>(std::abs(value)); }
};

template <typename Part>
struct Serial<std::complex<Part>> {
  using Value = std::complex<Part>;
  static Value combine(ReduceOp op, Value a, Value b) { return op == ReduceOp::Sum ? a + b : a * b; }
  static Value generate(ReduceOp op, std::uint64_t random, int rank, int ranks) {
    const Part part = Serial<Part>::generate(op, random, rank, ranks);
    return random / 256 % 2 == 0 ? Value(part, 0) : Value(0, part);
  }
  static Value parse(std::string_view text, int rank) { return Serial<Part>::parse(text, rank); }
  static std::string format(Value value) {
    return fmt::format("({}, {})", Serial<Part>::format(value.real()), Serial<Part>::format(value.imag()));
  }
  static bool agree(Value a, Value b, double scale) {
    return Serial<Part>::agree(a.real(), b.real(), scale) && Serial<Part>::agree(a.imag(), b.imag(), scale);
  }
  static double magnitude(Value value) { return static_cast<double>(std::abs(value)); }
};

template <typename Part>
struct Serial<Located<Part>> {
  using Value = Located<Part>;
  static Value combine(ReduceOp op, Value a, Value b) {
    if (a.value == b.value) return a.rank < b.rank ? a : b;
    return (a.value > b.value) == (op == ReduceOp::Maxloc) ? a : b;
  }
  /// Few distinct values, so that ties have to be broken.
  static Value generate(ReduceOp /*op*/, std::uint64_t random, int rank, int ranks) {
    return {static_cast<Part>(random % ranks), rank};
  }
  static Value parse(std::string_view text, int rank) { return {Serial<Part>::parse(text, rank), rank}; }
  static std::string format(Value value) {
    return fmt::format("({}, {})", Serial<Part>::format(value.value), value.rank);
  }
  static bool agree(Value a, Value b, double /*scale*/) { return a.value == b.value && a.rank == b.rank; }
  static double magnitude(Value /*value*/) { return 0; }
};

template <>
struct Serial<Digits> {
  static Digits combine(ReduceOp /*op*/, Digits a, Digits b) {
    return {a.value * b.scale + b.value, a.scale * b.scale};
  }
  /// An odd scale never shifts a rank's part out of the 64 bits.
  static Digits generate(ReduceOp /*op*/, std::uint64_t random, int /*rank*/, int /*ranks*/) {
    return {random, random >> 7 | 1};
  }
  static Digits parse(std::string_view text, int rank) {
    Digits digits{Serial<std::uint64_t>::parse(text, rank), 1};
    for (std::size_t place = 0; place < text.size(); ++place) digits.scale *= 10;
    return digits;
  }
  static std::string format(Digits digits) { return std::to_string(digits.value); }
  static bool agree(Digits a, Digits b, double /*scale*/) { return a.value == b.value && a.scale == b.scale; }
  static double magnitude(Digits /*digits*/) { return 0; }
};

template <typename Value>
Value load(const std::byte* from) {
  Value value;
  std::memcpy(static_cast<void*>(&value), from, sizeof value);
  return value;
}

template <typename Value>
void store(Value value, std::byte* into) {
  std::memcpy(into, &value, sizeof value);
}

template <typename Value>
constexpr Datatype datatype(std::string_view name, TypeGroup group) {
  using Of = Serial<Value>;
  return {name,
          group,
          Bytes(sizeof(Value)),
          [](ReduceOp op, const std::byte* left, std::byte* right) {
            store(Of::combine(op, load<Value>(left), load<Value>(right)), right);
          },
          [](ReduceOp op, std::uint64_t random, int rank, int ranks, std::byte* into) {
            store(Of::generate(op, random, rank, ranks), into);
          },
          [](std::string_view text, int rank, std::byte* into) { store(Of::parse(text, rank), into); },
          [](const std::byte* value) { return Of::format(load<Value>(value)); },
          [](const std::byte* a, const std::byte* b, double scale) {
            return Of::agree(load<Value>(a), load<Value>(b), scale);
          },
          [](const std::byte* value) { return Of::magnitude(load<Value>(value)); }};
}

constexpr std::array datatype_table{
    datatype<int>("int", TypeGroup::Integer),
    datatype<long>("long", TypeGroup::Integer),
    datatype<short>("short", TypeGroup::Integer),
    datatype<long long>("long-long", TypeGroup::Integer),
    datatype<signed char>("signed-char", TypeGroup::Integer),
    datatype<unsigned>("unsigned", TypeGroup::Integer),
    datatype<unsigned long>("unsigned-long", TypeGroup::Integer),
    datatype<unsigned short>("unsigned-short", TypeGroup::Integer),
    datatype<unsigned long long>("unsigned-long-long", TypeGroup::Integer),
    datatype<unsigned char>("unsigned-char", TypeGroup::Integer),
    datatype<float>("float", TypeGroup::Floating),
    datatype<double>("double", TypeGroup::Floating),
    datatype<long double>("long-double", TypeGroup::Floating),
    datatype<bool>("bool", TypeGroup::Logical),
    datatype<std::complex<float>>("float-complex", TypeGroup::Complex),
    datatype<std::complex<double>>("double-complex", TypeGroup::Complex),
    datatype<std::complex<long double>>("long-double-complex", TypeGroup::Complex),
    datatype<unsigned char>("byte", TypeGroup::Byte),
    datatype<Located<int>>("2int", TypeGroup::Pair),
    datatype<Located<short>>("short-int", TypeGroup::Pair),
    datatype<Located<long>>("long-int", TypeGroup::Pair),
    datatype<Located<float>>("float-int", TypeGroup::Pair),
    datatype<Located<double>>("double-int", TypeGroup::Pair),
    datatype<Located<long double>>("long-double-int", TypeGroup::Pair),
    datatype<Digits>("digits", TypeGroup::Digits),
};

std::string without_mpi_prefix(std::string_view name) {
  const std::string lower = lower_case(name);
  return lower.substr(lower.starts_with("mpi_c_") ? 6 : lower.starts_with("mpi_") ? 4 : 0);
}

}  // namespace

const std::vector<std::string>& reduce_op_names() {
  static const std::vector<std::string> names{"max", "min",  "sum",  "prod",   "land",   "band",  "lor",
                                              "bor", "lxor", "bxor", "maxloc", "minloc", "concat"};
  return names;
}

std::vector<ReduceOp> all_reduce_ops() { return mapped(reduce_op_names(), parse_reduce_op); }

ReduceOp parse_reduce_op(std::string_view name) {
  return static_cast<ReduceOp>(find_name(without_mpi_prefix(name), reduce_op_names(), "operation"));
}

std::span<const Datatype> all_datatypes() { return datatype_table; }

const Datatype& find_datatype(std::string_view name) {
  using Alias = std::pair<std::string_view, std::string_view>;
  constexpr std::array<Alias, 8> fixed_widths{{{"int8", "signed-char"},
                                               {"int16", "short"},
                                               {"int32", "int"},
                                               {"int64", "long"},
                                               {"uint8", "unsigned-char"},
                                               {"uint16", "unsigned-short"},
                                               {"uint32", "unsigned"},
                                               {"uint64", "unsigned-long"}}};
  std::string wanted = without_mpi_prefix(name);
  for (const auto& [alias, meaning] : fixed_widths) {
    if (wanted == alias || wanted == std::string(alias) + "_t") wanted = meaning;
  }
  return datatype_table[find_name(wanted, names_of(datatype_table), "type")];
}

bool allows(ReduceOp op, const Datatype& type) {
  using enum ReduceOp;
  const bool is_integer = type.group == TypeGroup::Integer;
  switch (op) {
    case Max:
    case Min: return is_integer || type.group == TypeGroup::Floating;
    case Sum:
    case Prod: return is_integer || type.group == TypeGroup::Floating || type.group == TypeGroup::Complex;
    case Land:
    case Lor:
    case Lxor: return is_integer || type.group == TypeGroup::Logical;
    case Band:
    case Bor:
    case Bxor: return is_integer || type.group == TypeGroup::Byte;
    case Maxloc:
    case Minloc: return type.group == TypeGroup::Pair;
    default: return type.group == TypeGroup::Digits;
  }
}

void require_allowed(ReduceOp op, const Datatype& type) {
  if (allows(op, type)) return;
  std::vector<std::string> names;
  for (const Datatype& other : datatype_table) {
    if (allows(op, other)) names.emplace_back(other.name);
  }
  throw InputError("MPI does not allow {} on the type {}. It takes: {}", reduce_op_names()[index(op)], type.name,
                   join(names, ", "));
}

}  // namespace collsim
