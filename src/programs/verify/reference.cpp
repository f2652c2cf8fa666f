#include "programs/verify/trial.hpp"

#include "core/error.hpp"
#include "core/lists.hpp"

namespace collsim {
namespace {

void append_block(Data& into, const Data& from, const Blocks& blocks, int block) {
  const Data::const_iterator start = from.begin() + blocks.offset(block).value();
  into.insert(into.end(), start, start + blocks.size(block).value());
}

/// For each rank, the inputs of the ranks up to it, combined in rank order.
std::vector<Data> running_sums(const Trial& trial, std::vector<Data> sums) {
  for (std::size_t rank = 1; rank < sums.size(); ++rank) {
    for (std::size_t start = 0; start < sums[rank].size(); start += trial.type->size.value()) {
      trial.type->combine(trial.op, &sums[rank - 1][start], &sums[rank][start]);
    }
  }
  return sums;
}

/// How large the terms of a sum of given values are. Made-up values never round.
double rounding_scale(const Trial& trial, const std::vector<Data>& inputs) {
  double scale = 0;
  if (trial.values.empty() || trial.op != ReduceOp::Sum) return scale;
  for (const Data& data : inputs) {
    for (std::size_t start = 0; start < data.size(); start += trial.type->size.value())
      scale += trial.type->magnitude(&data[start]);
  }
  return scale;
}

std::vector<Data> expected_outputs(const Trial& trial, const Shape& shape, const std::vector<Data>& inputs) {
  using enum Collective;
  const std::vector<Data> sums = traits(shape.collective).reduces ? running_sums(trial, inputs) : std::vector<Data>();
  std::vector<Data> outputs(shape.ranks);
  for (int rank = 0; rank < shape.ranks; ++rank) {
    Data& output = outputs[rank];
    if (shape.output_size(rank) == no_bytes) continue;
    switch (shape.collective) {
      case Bcast: output = inputs[shape.root]; break;
      case Reduce:
      case Allreduce: output = sums.back(); break;
      case Scan: output = sums[rank]; break;
      case Exscan: output = sums[rank - 1]; break;
      case ReduceScatter:
      case ReduceScatterBlock: append_block(output, sums.back(), shape.blocks, rank); break;
      case Scatter:
      case Scatterv: append_block(output, inputs[shape.root], shape.blocks, rank); break;
      case Gather:
      case Gatherv:
      case Allgather:
      case Allgatherv:
        for (const Data& input : inputs) append(output, input);
        break;
      case Alltoall:
      case Alltoallv:
        for (int sender = 0; sender < shape.ranks; ++sender)
          append_block(output, inputs[sender], shape.sent_by(sender), rank);
        break;
      default: throw InternalError("{} has no result to check", traits(shape.collective).name);
    }
  }
  return outputs;
}

}  // namespace

std::string find_mistake(const Trial& trial, const Shape& shape, const std::vector<Data>& inputs,
                         const std::vector<Data>& outputs) {
  const std::vector<Data> expected = expected_outputs(trial, shape, inputs);
  const Datatype& type = *trial.type;
  const double scale = rounding_scale(trial, inputs);
  for (int rank = 0; rank < shape.ranks; ++rank) {
    if (outputs[rank].size() != expected[rank].size()) {
      return fmt::format("rank {} has {} bytes of result, not {}", rank, outputs[rank].size(), expected[rank].size());
    }
    for (std::size_t start = 0; start < expected[rank].size(); start += type.size.value()) {
      if (type.agree(&outputs[rank][start], &expected[rank][start], scale)) continue;
      return fmt::format("element {} of rank {} is {}, not {}", start / type.size.value(), rank,
                         type.format(&outputs[rank][start]), type.format(&expected[rank][start]));
    }
  }
  return {};
}

}  // namespace collsim
