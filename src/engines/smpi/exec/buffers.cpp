#include "engines/smpi/exec/buffers.hpp"

#include <limits>

#include "core/error.hpp"
#include "core/quantity.hpp"

namespace collsim::smpi::exec {
namespace {

MPI_Aint extent_of(MPI_Datatype type) {
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
  MPI_Type_get_extent(type, &lower, &extent);
  return extent;
}

/// Data laid out as its type asks, in memory of its own.
class Unpacked {
 public:
  Unpacked(const Packed& data, const Block& like) : block_(like) {
    MPI_Aint lower = 0;
    MPI_Aint span = 0;
    MPI_Type_get_true_extent(like.type, &lower, &span);
    memory_.resize(std::max<MPI_Aint>(span, 0) + like.count * extent_of(like.type));
    block_.address = address_ = memory_.data() - lower;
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
  if (length == 0) return {address, 0, type};
  return {static_cast<const std::byte*>(address) + offset * extent_of(type), length, type};
}

Packed Block::pack() const {
  const Bytes bytes = size();
  if (bytes.value() > std::numeric_limits<int>::max())
    throw InputError("a block of {} is past the limit of 2 GiB", format_memory(bytes));
  Packed data(bytes.value());
  int position = 0;
  if (!data.empty())
    MPI_Pack(address, count, type, data.data(), static_cast<int>(data.size()), &position, MPI_COMM_WORLD);
  return data;
}

void Block::unpack(const std::byte* data, Bytes length) const {
  if (length != size()) throw InputError("{} are sent where {} are expected", format_size(length), format_size(size()));
  int position = 0;
  if (length > no_bytes)
    MPI_Unpack(data, static_cast<int>(length.value()), &position, const_cast<void*>(address), count, type,
               MPI_COMM_WORLD);
}

std::vector<Bytes> BlockRow::sizes(int ranks) const {
  std::vector<Bytes> all(ranks);
  for (int rank = 0; rank < ranks; ++rank) all[rank] = Block{nullptr, counts[rank], first.type}.size();
  return all;
}

void combine(const Packed& left, Packed& right, const Block& like, MPI_Op op) {
  const Unpacked result(right, like);
  MPI_Reduce_local(Unpacked(left, like).address(), result.address(), like.count, like.type, op);
  right = result.pack();
}

}  // namespace collsim::smpi::exec
