#include "analysis/tune/target.hpp"

#include <array>

#include "collectives/openmpi_rules.hpp"
#include "collectives/registry.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

constexpr std::int64_t most_segments_tried = 512;

/// From coll_tuned_*.c of v1.6.5. Its allgatherv is left out, since it measures that size differently.
int last_number_in_old_openmpi(Collective collective) {
  using enum Collective;
  static const std::map<Collective, int> last{{Allgather, 6}, {Allreduce, 5},    {Alltoall, 5}, {Alltoallv, 2},
                                              {Barrier, 6},   {Bcast, 6},        {Gather, 3},   {Reduce, 6},
                                              {Scatter, 2},   {ReduceScatter, 3}};
  return last.contains(collective) ? last.at(collective) : 0;
}

bool is_offered(Target target, const Offer& offer, const Library& library) {
  switch (target) {
    case Target::OpenMpi:
      return offer.openmpi_number > 0 &&
             (!is_old_openmpi(library) || offer.openmpi_number <= last_number_in_old_openmpi(offer.collective));
    case Target::Mpich: return !offer.mpich_name.empty();
    default: return offer.intel_number > 0;
  }
}

/// Open MPI's rules carry a segment size and a fan-out. The other libraries take neither.
std::vector<Choice> settings_to_try(Target target, const Algorithm& algorithm, Bytes size) {
  const bool is_settable = target == Target::OpenMpi;
  std::vector<Bytes> segments{algorithm.defaults.segment};
  if (is_settable && algorithm.parameters.segment) {
    for (Bytes segment = KiB; segment < size && segment <= 4 * MiB; segment += segment) {
      if (size / segment <= most_segments_tried && segment != segments.front()) segments.push_back(segment);
    }
  }
  std::vector<Choice> choices;
  for (const int fanout :
       is_settable&& algorithm.parameters.fanout ? std::vector{2, 4, 8} : std::vector{algorithm.defaults.fanout}) {
    for (const Bytes segment : segments) {
      Choice& choice = choices.emplace_back(Choice{&algorithm, algorithm.defaults});
      choice.tuning.segment = segment;
      choice.tuning.fanout = fanout;
    }
  }
  return choices;
}

/// Rules see bytes, but some algorithms count elements, and turn linear when there are fewer than ranks.
bool turns_linear_with_doubles(const Choice& choice, const Shape& shape, int most_ranks) {
  constexpr Bytes double_size{8};
  if (choice.algorithm->fallback != "linear") return false;
  Shape doubles = shape.among(most_ranks);
  doubles.element = double_size;
  return resolve(choice, doubles) != choice;
}

/// MPICH's two-level bcast turns flat for just those calls for which it is not the default. Its butterfly is for a
/// power of two.
bool mpich_would_run(const Algorithm& algorithm, const Shape& shape) {
  if (algorithm.is_hierarchical() && shape.collective == Collective::Bcast) return false;
  return algorithm.name != "butterfly" || is_power_of_two(shape.ranks);
}

}  // namespace

const std::vector<std::string>& target_names() {
  static const std::vector<std::string> names{"openmpi", "mpich", "intel", "nccl"};
  return names;
}

Target parse_target(std::string_view name) { return static_cast<Target>(find_name(name, target_names(), "library")); }

std::string_view to_string(Target target) { return target_names()[index(target)]; }

std::string_view title_of(Target target) {
  constexpr std::array<std::string_view, 4> titles{"Open MPI", "MPICH", "Intel MPI", "NCCL"};
  return titles[index(target)];
}

LibraryFamily family_of(Target target) {
  constexpr std::array families{LibraryFamily::OpenMpi, LibraryFamily::Mpich, LibraryFamily::IntelMpi,
                                LibraryFamily::Nccl};
  return families[index(target)];
}

Target target_of(const Library& library) {
  for (const Target target : {Target::Mpich, Target::Intel, Target::Nccl}) {
    if (library.family() == family_of(target)) return target;
  }
  return library.family() == LibraryFamily::Mvapich ? Target::Mpich : Target::OpenMpi;
}

std::optional<LibraryVersion> version_of(Target target, const Library& library) {
  return library.family() == family_of(target) ? library.version() : std::nullopt;
}

bool is_old_openmpi(const Library& library) {
  const std::optional<LibraryVersion> version = version_of(Target::OpenMpi, library);
  return version && *version < LibraryVersion{4, 1};
}

MpichReleases mpich_releases(const Library& library) {
  return version_of(Target::Mpich, library) >= LibraryVersion{4, 1} ? MpichReleases::From41 : MpichReleases::From40;
}

SizeMeasure measure_of(Target target, Collective collective) {
  using enum Collective;
  if (target == Target::OpenMpi) return openmpi::measure_of(collective);
  if (target == Target::Nccl) return traits(collective).blocked ? SizeMeasure::Total : SizeMeasure::Block;
  switch (collective) {
    case Barrier:
    case Alltoallv:
    case Gatherv:
    case Scatterv: return SizeMeasure::None;
    case ReduceScatter:
    case ReduceScatterBlock: return SizeMeasure::Total;
    case Allgather:
    case Allgatherv: return target == Target::Mpich ? SizeMeasure::Total : SizeMeasure::Block;
    default: return SizeMeasure::Block;
  }
}

std::vector<const Algorithm*> algorithms_of(Target target, Collective collective, const Library& library) {
  if (target == Target::Nccl) {
    // A tuner has no say in sends and receives.
    const bool is_tuned = contains(nccl_tuned_collectives, collective);
    return is_tuned ? gpu_algorithms_for(collective) : std::vector<const Algorithm*>();
  }
  return filtered(algorithms_for(collective),
                  [&](const Algorithm* each) { return is_offered(target, *find_offer(*each, collective), library); });
}

std::vector<Choice> candidates_for(Target target, const Shape& shape, int most_ranks) {
  const std::vector<const Algorithm*> offered = algorithms_of(target, shape.collective, *shape.library);
  std::vector<Choice> candidates;
  for (const Algorithm* algorithm : offered) {
    if (!algorithm->has_its_levels_in(shape)) continue;
    if (target == Target::Mpich && !mpich_would_run(*algorithm, shape)) continue;
    const bool ranks_fit = fits(*algorithm, shape.ranks);
    if (!ranks_fit && algorithm->fallback.empty()) continue;
    for (const Choice& choice : settings_to_try(target, *algorithm, shape.bytes)) {
      const Choice actual = resolve(choice, shape);
      // A fallback that has no name in the target is reached only through the algorithm that falls back to it.
      const bool is_only_way = !ranks_fit && !contains(offered, actual.algorithm);
      if ((actual == choice || is_only_way) &&
          (target != Target::OpenMpi || !turns_linear_with_doubles(choice, shape, most_ranks)))
        candidates.push_back(choice);
    }
  }
  return candidates;
}

}  // namespace collsim
