#include "programs/verify/trial.hpp"

#include <random>

namespace collsim {

std::vector<Data> trial_inputs(const Trial& trial, const Shape& shape) {
  const std::size_t element = trial.type->size.value();
  std::mt19937_64 random(shape.ranks);
  std::vector<Data> inputs(shape.ranks);
  for (int rank = 0; rank < shape.ranks; ++rank) {
    Data& data = inputs[rank];
    data.resize((shape.collective == Collective::Bcast ? shape.bytes : shape.input_size(rank)).value());
    for (std::size_t nth = 0; nth < data.size() / element; ++nth) {
      if (trial.values.empty()) {
        trial.type->generate(trial.op, random(), rank, shape.ranks, &data[nth * element]);
      } else {
        trial.type->parse(trial.values.at(rank).at(nth), rank, &data[nth * element]);
      }
    }
  }
  return inputs;
}

std::vector<std::string> format_values(const Datatype& type, std::span<const std::byte> data) {
  std::vector<std::string> values;
  for (std::size_t start = 0; start < data.size(); start += type.size.value())
    values.push_back(type.format(&data[start]));
  return values;
}

}  // namespace collsim
