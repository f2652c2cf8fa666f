#include "engines/smpi/exec/buffers.hpp"

#include <limits>

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "engines/smpi/exec/datatypes.hpp"

namespace collsim::smpi::exec {
namespace {

MPI_Aint extent_of(MPI_Datatype type) {
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
  MPI_Type_get_extent(type, &lower, &extent);
  return extent;
}

// NOLINTNEXTLINE(performance-no-int-to-ptr)
bool is_bottom(const void* address) { return address == MPI_BOTTOM; }

void require_packed(int status) {
  if (status != MPI_SUCCESS) throw InputError("a buffer is null, or its datatype is not committed");
}

/// SMPI's MPI_BOTTOM is not 0, and its MPI_Unpack takes neither that nor 0. So the addresses count from `data`.
void unpack_at_bottom(const std::byte* data, int length, const Block& block) {
  std::byte* const base = const_cast<std::byte*>(data);
  const MPI_Aint back = -reinterpret_cast<MPI_Aint>(base + 1);
  MPI_Datatype moved = MPI_DATATYPE_NULL;
  type_hindexed(1, &block.count, &back, block.type, &moved);
  MPI_Type_commit(&moved);
  int position = 0;
  require_packed(PMPI_Unpack(data, length, &position, base + 1, 1, moved, MPI_COMM_WORLD));
  MPI_Type_free(&moved);
}

/// Data laid out as its type asks, in memory of its own.
class Unpacked {
 public:
  Unpacked(const Packed& data, const Block& like) : block_(like) {
    const Reach reach = reach_of(like.count, like.type);
    memory_.resize(reach.extent());
    block_.address = address_ = memory_.data() - reach.lower;
    block_.unpack(data);
  }

  [[nodiscard]] void* address() const { return address_; }
  [[nodiscard]] Packed pack() const { return block_.pack(); }

 private:
  Packed memory_;
  void* address_ = nullptr;
  Block block_;
};

}  // namespace

Bytes Block::element() const {
  if (type == MPI_DATATYPE_NULL) throw InputError("the datatype is MPI_DATATYPE_NULL");
  int bytes = 0;
  MPI_Type_size(type, &bytes);
  return Bytes(bytes);
}

Bytes Block::size() const {
  if (count < 0) throw InputError("a count is {}", count);
  return count == 0 ? no_bytes : element() * count;
}

Block Block::shifted(std::int64_t offset, int length) const {
  if (length == 0 || offset == 0) return {address, length, type};
  const MPI_Aint start = is_bottom(address) ? 0 : reinterpret_cast<MPI_Aint>(address);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return {reinterpret_cast<const void*>(start + offset * extent_of(type)), length, type};
}

Packed Block::pack() const {
  const Bytes bytes = size();
  if (bytes.value() > std::numeric_limits<int>::max())
    throw InputError("a block of {} is past the limit of 2 GiB", format_memory(bytes));
  Packed data(bytes.value());
  int position = 0;
  if (!data.empty())
    require_packed(
        PMPI_Pack(address, count, type, data.data(), static_cast<int>(data.size()), &position, MPI_COMM_WORLD));
  return data;
}

void Block::unpack(const std::byte* data, Bytes length) const {
  if (length != size()) throw InputError("{} are sent where {} are expected", format_size(length), format_size(size()));
  const int bytes = static_cast<int>(length.value());
  if (bytes == 0) return;
  if (is_bottom(address)) {
    unpack_at_bottom(data, bytes, *this);
  } else {
    int position = 0;
    require_packed(PMPI_Unpack(data, bytes, &position, const_cast<void*>(address), count, type, MPI_COMM_WORLD));
  }
}

std::vector<Bytes> BlockRow::sizes(int ranks) const {
  std::vector<Bytes> all(ranks);
  for (int rank = 0; rank < ranks; ++rank) all[rank] = Block{nullptr, counts[rank], first.type}.size();
  return all;
}

void combine(const Packed& left, Packed& right, const Block& like, MPI_Op op) {
  const Unpacked result(right, like);
  // SMPI's operations lack C++'s bool.
  MPI_Datatype type = like.type == MPI_CXX_BOOL ? MPI_C_BOOL : like.type;
  MPI_Reduce_local(Unpacked(left, like).address(), result.address(), like.count, type, op);
  right = result.pack();
}

}  // namespace collsim::smpi::exec
