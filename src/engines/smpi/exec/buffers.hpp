#pragma once

#include <mpi.h>

#include <cstddef>
#include <vector>

#include "core/units.hpp"

namespace collsim::smpi::exec {

/// Data as MPI_Pack leaves it.
using Packed = std::vector<std::byte>;

/// What a user's buffer, count and datatype describe. Its functions throw InputError for a mistake of the program.
struct Block {
  const void* address = nullptr;
  int count = 0;
  MPI_Datatype type = MPI_DATATYPE_NULL;

  [[nodiscard]] Bytes element() const;
  [[nodiscard]] Bytes size() const;
  /// `length` elements that start `offset` elements further on.
  [[nodiscard]] Block shifted(std::int64_t offset, int length) const;
  [[nodiscard]] Packed pack() const;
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
