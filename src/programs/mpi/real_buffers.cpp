#include "programs/mpi/real_buffers.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace collsim {

Data& RealBuffers::buffer(Buffer name) {
  if (index(name) >= buffers_.size()) buffers_.resize(index(name) + 1);
  return buffers_[index(name)];
}

void RealBuffers::reserve_for(Steps steps) {
  while (const Step* next = steps.next()) {
    for (const Region& region : {next->source, next->target, next->operand}) {
      Data& data = buffer(region.buffer);
      data.resize(std::max<std::size_t>(data.size(), (region.offset + region.size).value()));
    }
  }
}

std::span<std::byte> RealBuffers::at(Region region) {
  Data& data = buffer(region.buffer);
  if (region.offset < no_bytes || region.size < no_bytes || (region.offset + region.size).value() > std::ssize(data)) {
    throw InternalError("a step reaches outside its buffer");
  }
  return std::span(data).subspan(region.offset.value(), region.size.value());
}

void RealBuffers::copy(const Step& step) {
  if (step.shuffle == nullptr) {
    if (step.source.size != step.target.size) throw InternalError("a copy's two regions differ in size");
    std::ranges::copy(at(step.source), at(step.target).begin());
    return;
  }
  const Bytes block = step.shuffle->block;
  for (int nth = 0; nth < step.shuffle->count; ++nth) {
    std::ranges::copy(at(step.source.part(block * step.shuffle->from(nth), block)),
                      at(step.target.part(block * step.shuffle->to(nth), block)).begin());
  }
}

void RealBuffers::reduce(const Step& step, const Combine& combine, bool commutes) {
  const Bytes size = step.target.size;
  if (step.source.size != size || step.operand.size != size)
    throw InternalError("a reduction's regions differ in size");
  if (size == no_bytes) return;
  const std::span<std::byte> left = at(step.source);
  const std::span<std::byte> right = at(step.operand);
  const std::span<std::byte> result = at(step.target);
  if (step.target != step.source) {
    if (step.target != step.operand) std::ranges::copy(right, result.begin());
    combine(left.data(), result.data(), size);
  } else if (commutes) {
    combine(right.data(), result.data(), size);
  } else {
    Data sum(right.begin(), right.end());
    combine(left.data(), sum.data(), size);
    std::ranges::copy(sum, result.begin());
  }
}

}  // namespace collsim
