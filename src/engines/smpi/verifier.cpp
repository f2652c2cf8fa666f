#include <fmt/core.h>
#include <mpi.h>

#include <array>
#include <map>

#include "core/text.hpp"
#include "engines/smpi/session.hpp"
#include "engines/smpi/simgrid_platform.hpp"
#include "programs/mpi/player.hpp"
#include "programs/verify/trial.hpp"

namespace collsim::smpi {
namespace {

MPI_Datatype mpi_type(const Datatype& type) {
  static const std::map<std::string_view, MPI_Datatype> types{{"int", MPI_INT},
                                                              {"long", MPI_LONG},
                                                              {"short", MPI_SHORT},
                                                              {"long-long", MPI_LONG_LONG},
                                                              {"signed-char", MPI_SIGNED_CHAR},
                                                              {"unsigned", MPI_UNSIGNED},
                                                              {"unsigned-long", MPI_UNSIGNED_LONG},
                                                              {"unsigned-short", MPI_UNSIGNED_SHORT},
                                                              {"unsigned-long-long", MPI_UNSIGNED_LONG_LONG},
                                                              {"unsigned-char", MPI_UNSIGNED_CHAR},
                                                              {"float", MPI_FLOAT},
                                                              {"double", MPI_DOUBLE},
                                                              {"long-double", MPI_LONG_DOUBLE},
                                                              {"bool", MPI_C_BOOL},
                                                              {"float-complex", MPI_C_FLOAT_COMPLEX},
                                                              {"double-complex", MPI_C_DOUBLE_COMPLEX},
                                                              {"long-double-complex", MPI_C_LONG_DOUBLE_COMPLEX},
                                                              {"byte", MPI_BYTE},
                                                              {"2int", MPI_2INT},
                                                              {"short-int", MPI_SHORT_INT},
                                                              {"long-int", MPI_LONG_INT},
                                                              {"float-int", MPI_FLOAT_INT},
                                                              {"double-int", MPI_DOUBLE_INT},
                                                              {"long-double-int", MPI_LONG_DOUBLE_INT}};
  return types.at(type.name);
}

void reduce_locally(const Trial& trial, const std::byte* left, std::byte* right, Bytes size) {
  if (trial.op == ReduceOp::Concat) {
    for (std::int64_t start = 0; start < size.value(); start += trial.type->size.value())
      trial.type->combine(trial.op, left + start, right + start);
    return;
  }
  const std::array<MPI_Op, 12> ops{MPI_MAX, MPI_MIN, MPI_SUM,  MPI_PROD, MPI_LAND,   MPI_BAND,
                                   MPI_LOR, MPI_BOR, MPI_LXOR, MPI_BXOR, MPI_MAXLOC, MPI_MINLOC};
  MPI_Reduce_local(left, right, static_cast<int>(size / trial.type->size), mpi_type(*trial.type),
                   ops.at(index(trial.op)));
}

class CheckedStage final : public Stage {
 public:
  explicit CheckedStage(const Trial& trial) : trial_(trial) {}

  void* address(Region region) override { return buffers.at(region).data(); }
  void copy(const Step& step) override { buffers.copy(step); }
  void reduce(const Step& step) override {
    buffers.reduce(
        step,
        [this](const std::byte* left, std::byte* right, Bytes size) { reduce_locally(trial_, left, right, size); },
        false);
  }
  [[nodiscard]] bool is_synchronous(const Step& /*send*/) const override { return true; }

  [[nodiscard]] std::string show(Region region) {
    const std::vector<std::string> values = format_values(*trial_.type, buffers.at(region));
    return values.empty() ? "an empty message" : values.size() == 1 ? values.front() : "[" + join(values, ", ") + "]";
  }

  RealBuffers buffers;

 private:
  const Trial& trial_;
};

Steps narrated(Steps steps, CheckedStage* stage, ReduceOp op, int rank, std::vector<std::string>* story) {
  while (const Step* next = steps.next()) {
    if (next->sends())
      story->push_back(fmt::format("rank {} sends {} to rank {}", rank, stage->show(next->source), index(next->to)));
    const bool reduces = next->kind == Step::Kind::Reduce && !next->target.empty();
    std::string operands;
    if (reduces) operands = stage->show(next->source) + ", " + stage->show(next->operand);
    co_yield *next;
    if (reduces)
      story->push_back(fmt::format("rank {} computes {}({}) = {}", rank, reduce_op_names()[index(op)], operands,
                                   stage->show(next->target)));
  }
}

/// What the ranks of one trial share.
struct Bench {
  std::vector<Data> inputs;
  std::vector<Data> outputs;
  std::vector<Seconds> entered;
  std::vector<Seconds> left;
  TrialResult result;
};

void take_part(const Trial& trial, const Shape& shape, int rank, Bench& bench) {
  const bool in_place = shape.collective == Collective::Bcast;
  const Call call = Call::of(shape, rank);
  CheckedStage stage(trial);
  stage.buffers.reserve_for(perform(trial.choice, call));
  // These two get exactly the size that MPI gives them, so that a step which strays outside is caught.
  stage.buffers.buffer(Buffer::Input) = in_place ? Data() : bench.inputs[rank];
  stage.buffers.buffer(Buffer::Output) =
      in_place ? bench.inputs[rank] : Data(call.output.size.value(), std::byte{0x5a});

  // A barrier has no data to check. Ranks come late in turn instead, and none may leave before the last has come.
  if (shape.collective == Collective::Barrier && rank == trial.operation.root) spend(Seconds(1));
  bench.entered[rank] = Seconds(MPI_Wtime());
  Steps steps = perform(trial.choice, call);
  if (!trial.values.empty()) steps = narrated(std::move(steps), &stage, trial.op, rank, &bench.result.story);
  static_cast<void>(play(std::move(steps), stage));
  bench.left[rank] = Seconds(MPI_Wtime());

  if (!in_place && stage.buffers.buffer(Buffer::Input) != bench.inputs[rank])
    bench.result.mistake = fmt::format("rank {} changed its send buffer", rank);
  bench.outputs[rank] = std::move(stage.buffers.buffer(Buffer::Output));
}

TrialResult judge(const Trial& trial, const Shape& shape, Bench bench) {
  TrialResult result = std::move(bench.result);
  if (shape.collective == Collective::Barrier && std::ranges::min(bench.left) < std::ranges::max(bench.entered)) {
    result.mistake = "a rank left the barrier before the last had entered";
  }
  if (result.mistake.empty()) result.mistake = find_mistake(trial, shape, bench.inputs, bench.outputs);
  for (int rank = 0; rank < shape.ranks && !trial.values.empty(); ++rank)
    result.outputs.push_back(format_values(*trial.type, bench.outputs[rank]));
  return result;
}

}  // namespace

void run_trials(int rank) {
  static Bench bench;
  Reply reply;
  for (const Trial& trial : order().trials) {
    const Shape shape = trial.operation.shape(*order().site.world, *order().site.library);
    if (rank == 0) {
      bench = {.inputs = trial_inputs(trial, shape),
               .outputs = std::vector<Data>(shape.ranks),
               .entered = std::vector<Seconds>(shape.ranks),
               .left = std::vector<Seconds>(shape.ranks)};
    }
    meet();
    take_part(trial, shape, rank, bench);
    meet();
    if (rank == 0) reply.trials.push_back(judge(trial, shape, std::move(bench)));
  }
  if (rank == 0) finish(reply);
  meet();
}

}  // namespace collsim::smpi
