#include "engines/smpi/exec/data/type_contents.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "engines/smpi/exec/data/datatypes.hpp"
#include "engines/smpi/exec/held.hpp"
#include "engines/smpi/exec/paused.hpp"

namespace collsim::smpi::exec {
namespace {

/// A constructor's arguments in their order, sorted by type. The first integer is the length of every array.
struct Contents {
  int combiner = MPI_COMBINER_NAMED;
  std::vector<int> integers;
  std::vector<MPI_Aint> addresses;
  std::vector<MPI_Datatype> types;
  std::vector<std::shared_ptr<HeldType>> held;

  void add(int value) { integers.push_back(value); }
  void add(MPI_Aint value) { addresses.push_back(value); }
  void add(MPI_Datatype type) {
    types.push_back(type);
    if (is_derived(type)) held.push_back(HeldType::hold(type));
  }
  template <typename Value>
  void add(const Value* values) {
    for (int nth = 0; nth < integers.front(); ++nth) add(values[nth]);
  }
  /// The result.
  void add(MPI_Datatype* /*made*/) {}
};

std::unordered_map<MPI_Datatype, Contents>& all_contents() {
  // Never destroyed: no datatype can be freed once the simulation has ended.
  static std::unordered_map<MPI_Datatype, Contents>& all = *new std::unordered_map<MPI_Datatype, Contents>;
  return all;
}

template <auto Make, int Combiner>
struct Recording;

template <typename... Arguments, int (*Make)(Arguments...), int Combiner>
struct Recording<Make, Combiner> {
  static int call(Arguments... arguments) {
    Contents contents{Combiner};
    (contents.add(arguments), ...);
    const int result = Make(arguments...);
    if (result == MPI_SUCCESS) all_contents()[*std::get<MPI_Datatype*>(std::tuple(arguments...))] = std::move(contents);
    return result;
  }
};

template <auto Make, int Combiner, FunctionName Name>
Replacements::value_type constructor() {
  return untimed<Recording<Make, Combiner>::call, Name>();
}

int type_envelope(MPI_Datatype type, int* integers, int* addresses, int* types, int* combiner) {
  if (!all_contents().contains(type)) return MPI_Type_get_envelope(type, integers, addresses, types, combiner);
  const Contents& contents = all_contents().at(type);
  *integers = static_cast<int>(contents.integers.size());
  *addresses = static_cast<int>(contents.addresses.size());
  *types = static_cast<int>(contents.types.size());
  *combiner = contents.combiner;
  return MPI_SUCCESS;
}

/// The program has to free the derived types that it is given.
MPI_Datatype copy_for_program(MPI_Datatype type) {
  if (!all_contents().contains(type)) return type;
  MPI_Datatype copy = MPI_DATATYPE_NULL;
  type_dup(type, &copy);
  all_contents()[copy] = all_contents().at(type);
  return copy;
}

int type_contents(MPI_Datatype type, int most_integers, int most_addresses, int most_types, int* integers,
                  MPI_Aint* addresses, MPI_Datatype* types) {
  if (!all_contents().contains(type)) throw CallError{MPI_COMM_WORLD, MPI_ERR_TYPE};
  const Contents& contents = all_contents().at(type);
  if (most_integers < std::ssize(contents.integers) || most_addresses < std::ssize(contents.addresses) ||
      most_types < std::ssize(contents.types)) {
    throw CallError{MPI_COMM_WORLD, MPI_ERR_COUNT};
  }
  std::ranges::copy(contents.integers, integers);
  std::ranges::copy(contents.addresses, addresses);
  std::ranges::transform(contents.types, types, copy_for_program);
  return MPI_SUCCESS;
}

int free_type(MPI_Datatype* type) {
  return is_derived(*type) ? HeldType::free(type, MPI_DATATYPE_NULL) : MPI_Type_free(type);
}

}  // namespace

int destroy_type(MPI_Datatype* type) {
  // Taken out of the map first, since dropping it can destroy the types that this one is made of.
  const std::unordered_map<MPI_Datatype, Contents>::node_type contents = all_contents().extract(*type);
  return MPI_Type_free(type);
}

Replacements datatype_replacements() {
  static_assert(sizeof(MPI_Count) == sizeof(MPI_Aint));
  return {constructor<type_contiguous, MPI_COMBINER_CONTIGUOUS, "MPI_Type_contiguous">(),
          constructor<type_vector, MPI_COMBINER_VECTOR, "MPI_Type_vector">(),
          constructor<type_hvector, MPI_COMBINER_HVECTOR, "MPI_Type_create_hvector">(),
          constructor<type_hvector, MPI_COMBINER_HVECTOR, "MPI_Type_hvector">(),
          constructor<type_indexed, MPI_COMBINER_INDEXED, "MPI_Type_indexed">(),
          constructor<type_indexed, MPI_COMBINER_INDEXED, "MPI_Type_create_indexed">(),
          constructor<type_hindexed, MPI_COMBINER_HINDEXED, "MPI_Type_create_hindexed">(),
          constructor<type_hindexed, MPI_COMBINER_HINDEXED, "MPI_Type_hindexed">(),
          constructor<type_indexed_block, MPI_COMBINER_INDEXED_BLOCK, "MPI_Type_create_indexed_block">(),
          constructor<type_hindexed_block, MPI_COMBINER_HINDEXED_BLOCK, "MPI_Type_create_hindexed_block">(),
          constructor<type_struct, MPI_COMBINER_STRUCT, "MPI_Type_create_struct">(),
          constructor<type_struct, MPI_COMBINER_STRUCT, "MPI_Type_struct">(),
          constructor<type_subarray, MPI_COMBINER_SUBARRAY, "MPI_Type_create_subarray">(),
          constructor<type_resized, MPI_COMBINER_RESIZED, "MPI_Type_create_resized">(),
          constructor<type_dup, MPI_COMBINER_DUP, "MPI_Type_dup">(),
          untimed<type_true_extent, "MPI_Type_get_true_extent">(),
          untimed<type_true_extent, "MPI_Type_get_true_extent_x">(),
          untimed<type_envelope, "MPI_Type_get_envelope">(),
          untimed<type_contents, "MPI_Type_get_contents">(),
          untimed<free_type, "MPI_Type_free">()};
}

}  // namespace collsim::smpi::exec
