#include "engines/smpi/exec/data/datatypes.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>
#include <vector>

#include "core/error.hpp"
#include "core/lists.hpp"

namespace collsim::smpi::exec {
namespace {

struct Outline {
  /// MPI's lower and upper bound. Absent while a type is empty.
  std::optional<Reach> bounds;
  std::optional<Reach> data;
  MPI_Aint alignment = 1;
  /// The program set bounds of its own, so nothing is padded.
  bool is_resized = false;
  bool is_contiguous = false;

  [[nodiscard]] MPI_Aint extent() const { return bounds.value_or(Reach{}).extent(); }
};

/// Of derived types. A freed type's entry stays until another gets its address.
std::unordered_map<MPI_Datatype, Outline> outlines;

void widen(std::optional<Reach>& whole, const std::optional<Reach>& part, MPI_Aint first, MPI_Aint last) {
  if (!part) return;
  const Reach moved{part->lower + std::min(first, last), part->upper + std::max(first, last)};
  whole = whole ? Reach{std::min(whole->lower, moved.lower), std::max(whole->upper, moved.upper)} : moved;
}

/// Adds copies of `part` from the offset `first` to `last`.
void include(Outline& whole, const Outline& part, MPI_Aint first, MPI_Aint last) {
  widen(whole.bounds, part.bounds, first, last);
  widen(whole.data, part.data, first, last);
  whole.alignment = std::max(whole.alignment, part.alignment);
  whole.is_resized = whole.is_resized || part.is_resized;
}

MPI_Aint alignment_of_basic(MPI_Datatype type, MPI_Aint size) {
  const std::array pairs{MPI_C_FLOAT_COMPLEX, MPI_COMPLEX8, MPI_FLOAT_INT, MPI_SHORT_INT, MPI_2INT};
  if (contains(pairs, type)) return alignof(int);
  if (type == MPI_LONG_DOUBLE || size > 16) return alignof(long double);
  return std::clamp<MPI_Aint>(size, 1, alignof(double));
}

Outline outline_of(MPI_Datatype type) {
  if (type == MPI_DATATYPE_NULL) throw InputError("the datatype is MPI_DATATYPE_NULL");
  if (const auto known = outlines.find(type); known != outlines.end()) return known->second;
  Reach own;
  MPI_Type_get_extent(type, &own.lower, &own.upper);
  return {.bounds = own,
          .data = own,
          .alignment = alignment_of_basic(type, own.upper),
          .is_resized = false,
          .is_contiguous = true};
}

/// Of `count` copies, `stride` bytes apart.
Outline outline_of_row(const Outline& each, int count, MPI_Aint stride) {
  if (count < 0) throw InputError("a count is {}", count);
  Outline row;
  if (count > 0) include(row, each, 0, (count - 1) * stride);
  return row;
}

Outline outline_of_block(MPI_Datatype type, int length) {
  const Outline each = outline_of(type);
  return outline_of_row(each, length, each.extent());
}

/// SMPI starts a struct's next element where the last block of this one ends, and without its first block's offset. So
/// the frame's first block is at 0, and its last at the extent.
int frame(MPI_Datatype content, const Outline& outline, MPI_Datatype* result) {
  const Reach bounds = outline.bounds.value_or(Reach{});
  const std::array lengths{0, 0, 0, 1, 0};
  const std::array<MPI_Aint, 5> offsets{0, bounds.lower, bounds.upper, 0, bounds.extent()};

  // SMPI drops a struct that has no gaps, and with it the bounds, unless one of its parts is derived.
  MPI_Datatype derived = MPI_DATATYPE_NULL;
  MPI_Type_hvector(2, 0, 1, MPI_BYTE, &derived);
  const std::array types{derived, MPI_LB, MPI_UB, content, MPI_BYTE};
  MPI_Type_struct(std::ssize(lengths), lengths.data(), offsets.data(), types.data(), result);
  MPI_Type_free(&derived);
  outlines[*result] = outline;
  return MPI_SUCCESS;
}

int frame_and_free(MPI_Datatype content, const Outline& outline, MPI_Datatype* result) {
  frame(content, outline, result);
  return MPI_Type_free(&content);
}

std::vector<MPI_Aint> in_bytes(int count, const int* places, MPI_Datatype type) {
  const MPI_Aint extent = outline_of(type).extent();
  std::vector<MPI_Aint> offsets(std::max(count, 0));
  for (int nth = 0; nth < count; ++nth) offsets[nth] = places[nth] * extent;
  return offsets;
}

}  // namespace

Reach reach_of(int count, MPI_Datatype type) {
  Outline all = outline_of_block(type, count);
  widen(all.data, all.bounds, 0, 0);
  return all.data.value_or(Reach{});
}

bool is_derived(MPI_Datatype type) { return outlines.contains(type); }

bool is_contiguous(MPI_Datatype type) { return !is_derived(type) || outlines.at(type).is_contiguous; }

int type_contiguous(int count, MPI_Datatype old, MPI_Datatype* result) {
  if (is_derived(old)) {
    type_hvector(1, count, 0, old, result);
  } else {
    const Outline outline = outline_of_block(old, count);
    MPI_Type_contiguous(count, old, result);
    outlines[*result] = outline;
  }
  outlines[*result].is_contiguous = is_contiguous(old);
  return MPI_SUCCESS;
}

int type_vector(int count, int length, int stride, MPI_Datatype old, MPI_Datatype* result) {
  return type_hvector(count, length, stride * outline_of(old).extent(), old, result);
}

int type_hvector(int count, int length, MPI_Aint stride, MPI_Datatype old, MPI_Datatype* result) {
  const Outline outline = outline_of_row(outline_of_block(old, length), count, stride);
  MPI_Datatype content = MPI_DATATYPE_NULL;
  MPI_Type_hvector(count, length, stride, old, &content);
  return frame_and_free(content, outline, result);
}

int type_indexed(int count, const int* lengths, const int* places, MPI_Datatype old, MPI_Datatype* result) {
  return type_hindexed(count, lengths, in_bytes(count, places, old).data(), old, result);
}

int type_hindexed(int count, const int* lengths, const MPI_Aint* offsets, MPI_Datatype old, MPI_Datatype* result) {
  if (count <= 0) return type_contiguous(count, old, result);
  const Outline each = outline_of(old);
  Outline outline;
  for (int nth = 0; nth < count; ++nth)
    include(outline, outline_of_row(each, lengths[nth], each.extent()), offsets[nth], offsets[nth]);
  MPI_Datatype content = MPI_DATATYPE_NULL;
  MPI_Type_hindexed(count, lengths, offsets, old, &content);
  return frame_and_free(content, outline, result);
}

int type_indexed_block(int count, int length, const int* places, MPI_Datatype old, MPI_Datatype* result) {
  return type_hindexed_block(count, length, in_bytes(count, places, old).data(), old, result);
}

int type_hindexed_block(int count, int length, const MPI_Aint* offsets, MPI_Datatype old, MPI_Datatype* result) {
  return type_hindexed(count, std::vector<int>(std::max(count, 0), length).data(), offsets, old, result);
}

int type_struct(int count, const int* lengths, const MPI_Aint* offsets, const MPI_Datatype* types,
                MPI_Datatype* result) {
  if (count <= 0) return type_contiguous(count, MPI_BYTE, result);
  Outline outline;
  std::optional<MPI_Aint> lower;
  std::optional<MPI_Aint> upper;
  for (int nth = 0; nth < count; ++nth) {
    if (types[nth] == MPI_LB) {
      lower = offsets[nth];
    } else if (types[nth] == MPI_UB) {
      upper = offsets[nth];
    } else {
      include(outline, outline_of_block(types[nth], lengths[nth]), offsets[nth], offsets[nth]);
    }
  }
  Reach bounds = outline.bounds.value_or(Reach{});
  bounds = {lower.value_or(bounds.lower), upper.value_or(bounds.upper)};
  outline.is_resized = outline.is_resized || upper.has_value();
  if (!outline.is_resized)
    bounds.upper += (outline.alignment - bounds.extent() % outline.alignment) % outline.alignment;
  outline.bounds = bounds;
  MPI_Datatype content = MPI_DATATYPE_NULL;
  MPI_Type_struct(count, lengths, offsets, types, &content);
  return frame_and_free(content, outline, result);
}

int type_subarray(int dimensions, const int* sizes, const int* lengths, const int* starts, int order, MPI_Datatype old,
                  MPI_Datatype* result) {
  if (dimensions < 1) throw InputError("there are {} dimensions", dimensions);
  MPI_Datatype part = MPI_DATATYPE_NULL;
  MPI_Aint stride = outline_of(old).extent();
  MPI_Aint start = 0;
  for (int nth = 0; nth < dimensions; ++nth) {
    const int axis = order == MPI_ORDER_C ? dimensions - 1 - nth : nth;
    if (starts[axis] < 0 || starts[axis] + lengths[axis] > sizes[axis])
      throw InputError("in dimension {}, the subarray does not lie within the array", axis);
    if (nth == 0) {
      type_contiguous(lengths[axis], old, &part);
    } else {
      MPI_Datatype thinner = part;
      type_hvector(lengths[axis], 1, stride, thinner, &part);
      MPI_Type_free(&thinner);
    }
    start += starts[axis] * stride;
    stride *= sizes[axis];
  }
  MPI_Datatype moved = MPI_DATATYPE_NULL;
  type_hindexed_block(1, 1, &start, part, &moved);
  type_resized(moved, 0, stride, result);
  MPI_Type_free(&part);
  return MPI_Type_free(&moved);
}

int type_resized(MPI_Datatype old, MPI_Aint lower, MPI_Aint extent, MPI_Datatype* result) {
  Outline outline = outline_of(old);
  outline.bounds = Reach{lower, lower + extent};
  outline.is_resized = true;
  outline.is_contiguous = false;
  return frame(old, outline, result);
}

int type_dup(MPI_Datatype old, MPI_Datatype* result) {
  const Outline outline = outline_of(old);
  const int status = MPI_Type_dup(old, result);
  outlines[*result] = outline;
  return status;
}

int type_true_extent(MPI_Datatype type, MPI_Aint* lower, MPI_Aint* extent) {
  const Reach data = outline_of(type).data.value_or(Reach{});
  *lower = data.lower;
  *extent = data.extent();
  return MPI_SUCCESS;
}

}  // namespace collsim::smpi::exec
