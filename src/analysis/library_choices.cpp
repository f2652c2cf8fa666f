#include "analysis/study.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <tuple>

#include "collectives/nccl/channels.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "simulation/effort.hpp"

namespace collsim {
namespace {

constexpr double notable_loss = 1.03;
constexpr Seconds longest_rival{2};

/// The job's ranks, as the library would find them on a lesser cluster.
struct LesserWorld {
  std::string_view lacking;
  std::shared_ptr<const Communicator> world;
};

std::vector<LesserWorld> lesser_worlds(const Placement& placement) {
  std::vector<LesserWorld> worlds;
  const auto add = [&](std::string_view lacking, Bytes sharp_below, std::shared_ptr<const GpuNodes> gpus) {
    worlds.push_back({lacking, std::make_shared<const Communicator>(placement.with(sharp_below, std::move(gpus)))});
  };
  if (placement.node_count() == 1) return worlds;
  if (placement.sharp_below() > no_bytes) add("without SHARP", no_bytes, placement.gpus());
  if (!placement.gpus()) return worlds;
  GpuNodes fewer = *placement.gpus();
  while (--fewer.adapters > 0)
    add("with fewer adapters", placement.sharp_below(), std::make_shared<const GpuNodes>(fewer));
  GpuNodes slower = *placement.gpus();
  for (int generation = 0; generation < 2; ++generation) {
    slower.link_rate = slower.link_rate / 2.0;
    add("with slower links", placement.sharp_below(), std::make_shared<const GpuNodes>(slower));
  }
  return worlds;
}

/// More rings are faster, with two exceptions. Calls with a root overlap less on rings that differ in their order, and
/// without NVLink the rings compete for PCIe. Only there does this tell NCCL's routes apart.
std::tuple<int, int> routes_that_matter(const Shape& shape) {
  if (!shape.is_on_gpus()) return {};
  const nccl::Routes routes = nccl::routes_of(shape);
  if (nccl::gpus_of(shape).spec.nvlink == Nvlink::None) return {routes.distinct, routes.channels};
  return {traits(shape.collective).rooted ? routes.distinct : 0, 0};
}

struct Rival {
  const StudyRow* row = nullptr;
  std::string_view lacking;
  Job job;
};

std::vector<Rival> rivals_in(const Study& study) {
  std::map<const Machine*, std::vector<LesserWorld>> worlds;
  std::vector<Rival> rivals;
  for (const StudyRow& row : study.rows) {
    const Job& job = row.prediction.job;
    const BenchmarkLoop& loop = job.loop();
    if (row.prediction.simulated.engine == Engine::Hockney || (!row.is_automatic && row.name_asked.empty())) continue;
    if (!worlds.contains(job.machine.get())) worlds[job.machine.get()] = lesser_worlds(job.machine->placement());
    const std::tuple<int, int> own_routes = routes_that_matter(loop.shape());
    std::vector tried{std::pair(resolve(loop.choice, loop.shape()), own_routes)};
    for (const LesserWorld& lesser : worlds[job.machine.get()]) {
      const Shape shape = loop.operation.shape(*lesser.world, *loop.library);
      const Choice choice =
          resolve(row.is_automatic ? loop.library->choose(shape) : parse_choice(shape, row.name_asked), shape);
      const std::tuple<int, int> routes = routes_that_matter(shape);
      if (contains(tried, std::pair(choice, routes))) continue;
      tried.emplace_back(choice, routes);
      BenchmarkLoop& other = rivals.emplace_back(Rival{.row = &row, .lacking = lesser.lacking, .job = job}).job.loop();
      other.choice = choice;
      if (routes != own_routes) other.move_to(lesser.world);
    }
  }
  return rivals;
}

std::string note_on(const Rival& rival, double ratio) {
  const BenchmarkLoop& loop = rival.row->prediction.job.loop();
  const Choice own = loop.decision().actual;
  const std::string call =
      fmt::format("For {} on {} ranks, {} chooses", loop.operation.title(), loop.world().size(), loop.library->name());
  if (own == rival.job.loop().choice) {
    return fmt::format(
        "{} rings as the real library's search does (src/graph/search.cc). Those take {:.0f}% longer than its rings "
        "{}.",
        call, 100 * (ratio - 1), rival.lacking);
  }
  return fmt::format("{} {}, {}. That takes {:.0f}% longer than {}, its choice {}.", call, to_string(own),
                     loop.library->is_nccl() ? "as the real library's tuning model does (src/graph/tuning.cc)"
                                             : "since its rules use SHARP wherever they can",
                     100 * (ratio - 1), to_string(rival.job.loop().choice), rival.lacking);
}

}  // namespace

std::vector<std::string> notes_on_library_choices(const Study& study, const SimulationOptions& options) {
  SimulationOptions on_flow = options;
  on_flow.engine = Engine::Flow;
  on_flow.keeps_finished_rows = false;
  std::vector<Rival> rivals = rivals_in(study);
  std::erase_if(rivals, [&](Rival rival) { return effort_of(rival.job, on_flow).time > longest_rival; });
  if (rivals.empty()) return {};
  std::vector<PlannedJob> planned = mapped(rivals, [&](Rival& rival) { return plan(rival.job, on_flow); });
  const std::vector<Outcome> outcomes = simulate(planned, on_flow);
  std::map<const StudyRow*, std::pair<double, const Rival*>> best;
  for (std::size_t nth = 0; nth < rivals.size(); ++nth) {
    const double ratio = rivals[nth].row->prediction.simulated.timing.max / outcomes[nth].timing.max;
    if (ratio > notable_loss && ratio > best[rivals[nth].row].first) best[rivals[nth].row] = {ratio, &rivals[nth]};
  }
  std::vector<std::string> notes;
  notes.reserve(best.size());
  for (const auto& [row, found] : best) notes.push_back(note_on(*found.second, found.first));
  return notes;
}

}  // namespace collsim
