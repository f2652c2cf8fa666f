#include "engines/smpi/exec/data/buffers.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "engines/smpi/exec/data/datatypes.hpp"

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

constexpr Bytes most_packed{std::numeric_limits<int>::max()};

/// MPI_Pack and MPI_Unpack count bytes in an int. `call` gets parts that fit, each with its offset in the packed data.
template <typename Visitor>
void for_each_slice(const Block& block, Visitor call) {
  const Bytes element = block.element();
  if (element > most_packed)
    throw InputError("a datatype with gaps and {} of data is past the limit of 2 GiB", format_memory(element));
  const std::int64_t most = most_packed / element;
  for (std::int64_t first = 0; first < block.count; first += most) {
    const Block slice = block.shifted(first, static_cast<int>(std::min(most, block.count - first)));
    call(slice, (element * first).value(), static_cast<int>(slice.size().value()));
  }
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
  MPI_Count bytes = 0;
  MPI_Type_size_x(type, &bytes);
  return Bytes(bytes);
}

Bytes Block::size() const {
  if (count < 0) throw InputError("a count is {}", count);
  return count == 0 ? no_bytes : element() * count;
}

Block Block::shifted(std::int64_t offset, int length) const {
  return Block{.address = address, .count = length, .type = type}.moved(
      length == 0 || offset == 0 ? 0 : offset * extent_of(type));
}

Block Block::moved(MPI_Aint offset) const {
  if (offset == 0) return *this;
  const MPI_Aint start = is_bottom(address) ? 0 : reinterpret_cast<MPI_Aint>(address);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return {.address = reinterpret_cast<const void*>(start + offset), .count = count, .type = type};
}

bool Block::has_payload() const { return size() > no_bytes && !(is_bottom(address) && is_contiguous(type)); }

Packed Block::pack() const {
  Packed data(size().value());
  if (!has_payload()) return data;
  if (is_contiguous(type) && address != nullptr) {
    std::memcpy(data.data(), address, data.size());
    return data;
  }
  for_each_slice(*this, [&](const Block& slice, std::int64_t offset, int bytes) {
    int position = 0;
    require_packed(PMPI_Pack(slice.address, slice.count, type, data.data() + offset, bytes, &position, MPI_COMM_WORLD));
  });
  return data;
}

Packed Block::pack_for_collective() const {
  if (size() > most_packed) throw InputError("a block of {} is past the limit of 2 GiB", format_memory(size()));
  return pack();
}

void Block::unpack(const std::byte* data, Bytes length) const {
  if (length != size()) throw InputError("{} are sent where {} are expected", format_size(length), format_size(size()));
  unpack_start(data, length);
}

void Block::unpack_start(const std::byte* data, Bytes length) const {
  if (length == no_bytes || !has_payload()) return;
  if (is_contiguous(type) && address != nullptr) {
    std::memmove(const_cast<void*>(address), data, length.value());
    return;
  }
  const Block whole = shifted(0, static_cast<int>(length / element()));
  for_each_slice(whole, [&](const Block& slice, std::int64_t offset, int bytes) {
    if (is_bottom(slice.address)) {
      unpack_at_bottom(data + offset, bytes, slice);
    } else {
      int position = 0;
      require_packed(PMPI_Unpack(data + offset, bytes, &position, const_cast<void*>(slice.address), slice.count, type,
                                 MPI_COMM_WORLD));
    }
  });
  if (whole.size() == length) return;
  const Block last = shifted(whole.count, 1);
  Packed mixed = last.pack();
  std::copy(data + whole.size().value(), data + length.value(), mixed.begin());
  last.unpack(mixed);
}

void Block::copy_start(const Block& from, Bytes length) const {
  if (!from.has_payload()) return;
  if (is_contiguous(from.type)) {
    unpack_start(static_cast<const std::byte*>(from.address), length);
  } else {
    unpack_start(from.pack().data(), length);
  }
}

std::vector<Bytes> BlockRow::sizes(int ranks) const {
  std::vector<Bytes> all(ranks);
  for (int rank = 0; rank < ranks; ++rank)
    all[rank] = Block{.address = nullptr, .count = counts[rank], .type = first.type}.size();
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
