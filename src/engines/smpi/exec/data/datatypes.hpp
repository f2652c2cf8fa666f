#pragma once

#include <mpi.h>

// MPI's constructors of datatypes. SMPI's own get many extents wrong, and it packs most derived types wrongly where a
// count is above 1. These compute the bounds themselves, and wrap SMPI's type in a frame that it steps over rightly.
// Each has the type of the function that it replaces, and throws InputError for a mistake of the program.
namespace collsim::smpi::exec {

/// Offsets from a buffer's address.
struct Reach {
  MPI_Aint lower = 0;
  MPI_Aint upper = 0;

  [[nodiscard]] MPI_Aint extent() const { return upper - lower; }
};
/// What `count` elements occupy, with their padding.
[[nodiscard]] Reach reach_of(int count, MPI_Datatype type);
[[nodiscard]] bool is_derived(MPI_Datatype type);
/// Whether elements lie in memory just as they are packed. A type may be so and not be known for it.
[[nodiscard]] bool is_contiguous(MPI_Datatype type);

decltype(MPI_Type_contiguous) type_contiguous;
decltype(MPI_Type_vector) type_vector;
decltype(MPI_Type_create_hvector) type_hvector;
decltype(MPI_Type_indexed) type_indexed;
decltype(MPI_Type_create_hindexed) type_hindexed;
decltype(MPI_Type_create_indexed_block) type_indexed_block;
decltype(MPI_Type_create_hindexed_block) type_hindexed_block;
decltype(MPI_Type_create_struct) type_struct;
decltype(MPI_Type_create_subarray) type_subarray;
decltype(MPI_Type_create_resized) type_resized;
decltype(MPI_Type_dup) type_dup;
decltype(MPI_Type_get_true_extent) type_true_extent;

}  // namespace collsim::smpi::exec
