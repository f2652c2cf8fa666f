#pragma once

#include <mpi.h>

#include <cstddef>
#include <vector>

#include "core/units.hpp"

namespace collsim::smpi::exec {

/// Data as MPI_Pack leaves it.
using Packed = std::vector<std::byte>;

// NOLINTNEXTLINE(performance-no-int-to-ptr)
[[nodiscard]] inline bool is_in_place(const void* buffer) { return buffer == MPI_IN_PLACE; }

/// What a user's buffer, count and datatype describe. Its functions throw InputError for a mistake of the program.
struct Block {
  const void* address = nullptr;
  int count = 0;
  MPI_Datatype type = MPI_DATATYPE_NULL;

  [[nodiscard]] Bytes element() const;
  [[nodiscard]] Bytes size() const;
  /// `length` elements that start `offset` elements further on.
  [[nodiscard]] Block shifted(std::int64_t offset, int length) const;
  /// The same elements, `offset` bytes further on.
  [[nodiscard]] Block moved(MPI_Aint offset) const;
  /// SMPI lets a program send a size without data, as a predefined type at MPI_BOTTOM.
  [[nodiscard]] bool has_payload() const;
  [[nodiscard]] Packed pack() const;
  /// Refuses 2 GiB and more.
  [[nodiscard]] Packed pack_for_collective() const;
  /// Fills the first `length` bytes, which may end inside an element.
  void unpack_start(const std::byte* data, Bytes length) const;
  void copy_start(const Block& from, Bytes length) const;
  /// Fills all of it.
  void unpack(const std::byte* data, Bytes length) const;
  void unpack(const Packed& data) const { unpack(data.data(), Bytes(std::ssize(data))); }
};

/// One block for each rank: all like `first`, or with counts and displacements of their own.
struct BlockRow {
  Block first;
  const int* counts = nullptr;
  const int* displacements = nullptr;

  [[nodiscard]] Block operator[](int rank) const {
    return counts != nullptr ? first.shifted(displacements[rank], counts[rank])
                             : first.shifted(std::int64_t{rank} * first.count, first.count);
  }
  [[nodiscard]] std::vector<Bytes> sizes(int ranks) const;
};

/// right = left op right, for data of the count and type of `like`.
void combine(const Packed& left, Packed& right, const Block& like, MPI_Op op);

}  // namespace collsim::smpi::exec
