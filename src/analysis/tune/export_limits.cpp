#include "analysis/tune/tune.hpp"

#include <fmt/core.h>

#include <optional>

#include "collectives/openmpi_rules.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

/// A file that suits MPICH 4.0 and later can only have a flat barrier; output/mpi_settings/mpich.cpp says why.
void use_flat_barrier(TunedLibrary& tuned, const SimulationOptions& options) {
  tuned.rules.erase(Collective::Barrier);
  const Choice flat = parse_choice(Collective::Barrier, "dissemination");
  for (TunedPoint& point : tuned.points) {
    if (point.job.loop().operation.collective != Collective::Barrier || point.tuned().choice == flat) continue;
    point.is_changed = point.usual.choice != flat;
    if (!point.is_changed) continue;
    point.search.best = predict_rival(point.job, flat, predict(point.job, options), options);
  }
}

void apply_mpich_limits(TunedLibrary& tuned, const SimulationOptions& options) {
  if (mpich_releases(tuned.library()) == MpichReleases::From41) {
    tuned.notes.emplace_back(
        "The file is for MPICH 4.1 to 5.0. Do not use it with 4.0, which lacks the barrier algorithm that it selects.");
  } else {
    use_flat_barrier(tuned, options);
    tuned.notes.emplace_back(
        "The file suits MPICH 4.0 to 5.0, so its barrier and nonblocking collectives are flat (not node-aware). To "
        "keep them two-level on 4.1 or later, and to measure gains against ch4's own default, give --library mpich-4.");
  }
  const Library in_file = Library::load("mpich", tuned.library().installation());
  for (const TunedPoint& point : tuned.points) {
    if (point.is_changed || point.usual.choice == in_file.choose(point.job.loop().shape())) continue;
    add_once(tuned.notes, fmt::format("The file replaces all of MPICH's rules. Where {} is not changed, it follows the "
                                      "library mpich, whose choices differ from those of {}.",
                                      traits(point.job.loop().operation.collective).name, tuned.library().name()));
  }
}

void add_openmpi_notes(TunedLibrary& tuned) {
  const std::optional<LibraryVersion> version = version_of(Target::OpenMpi, tuned.library());
  if (!version) {
    tuned.notes.push_back(
        fmt::format("{} gives no 'version', so the rules may need Open MPI 4.1 or later.", tuned.library().name()));
  }
  if (is_old_openmpi(tuned.library()) && tuned.rules.contains(Collective::Scatter)) {
    tuned.notes.push_back(fmt::format(
        "Scatter is collective 14 in Open MPI 1.x, and 15 in 4.1 and for collsim's --library. This file has {}; check "
        "that in coll_base_functions.h if your release is between those.",
        openmpi::id_of(Collective::Scatter, version.value_or(openmpi::usual_version)).value_or(0)));
  }
  for (const TunedPoint& point : tuned.points) {
    if (point.usual.choice.algorithm->is_hierarchical() && point.tuned().time > point.usual.time * (1 + point.margin)) {
      add_once(tuned.notes, fmt::format("For some sizes of {}, HAN is faster than any algorithm that the rules can "
                                        "choose. Apply them only if your program gains more at the other sizes.",
                                        traits(point.job.loop().operation.collective).name));
    }
  }
  tuned.notes.push_back(
      fmt::format("The rules affect only Open MPI's coll/tuned component, and gains are relative to {}. The command "
                  "turns off HAN, which has "
                  "priority in Open MPI 5; if your build has HCOLL or UCC enabled, add them, as in ^han,hcoll,ucc.",
                  version >= LibraryVersion{5, 0} ? "the default with HAN" : "its default"));
}

void add_intel_notes(TunedLibrary& tuned) {
  if (tuned.rules.empty()) return;
  tuned.notes.emplace_back(
      "Intel MPI cannot choose by both size and rank count, so the file picks its settings by COLLSIM_RANKS, the "
      "job's rank count. They then hold for every communicator of the job.");
  tuned.notes.emplace_back(
      "In a collective that is changed, the other sizes get Intel's algorithm 0, which can differ from its choice "
      "without the settings. Benchmark those sizes too.");
}

void apply_nccl_limits(TunedLibrary& tuned) {
  tuned.notes.emplace_back(
      "Use the example tuner plugin of NCCL 2.30.3 or later: those of 2.27.5 to 2.29.7 crash at the first call that "
      "matches a row.");
  tuned.notes.emplace_back(
      "Communicators with other counts of nodes and GPUs get rings, which can be slower than NCCL's own choice. List "
      "all those of your program in --ranks.");
}

}  // namespace

void require_exportable(const Library& library, Target target) {
  const LibraryFamily family = library.family();
  if (family == LibraryFamily::Mvapich)
    throw InputError("--export: MVAPICH accepts none of the settings that collsim writes. Leave out --export");
  if ((target == Target::Nccl) != library.is_nccl())
    throw InputError("--export: {} cannot take settings for {}. {}", title_of(target), library.name(),
                     library.is_nccl() ? "Use --export nccl" : "Give --library nccl");
  // Intel MPI derives from MPICH, whose defaults may stand in for its unpublished ones.
  if (family == LibraryFamily::Unknown || family == family_of(target) ||
      (target == Target::Intel && family == LibraryFamily::Mpich))
    return;
  throw InputError(
      "--export: gains are measured against the default of {} (family: {}), but {} would keep its own. Give --library "
      "{}, or set 'family: {}' in the library if its rules describe {}",
      library.name(), to_string(family), title_of(target),
      target == Target::OpenMpi ? default_library
      : target == Target::Intel ? "intelmpi"
                                : "mpich",
      to_string(family_of(target)), title_of(target));
}

void apply_export_limits(TunedLibrary& tuned, const SimulationOptions& options) {
  if (tuned.library().family() == LibraryFamily::Unknown) {
    tuned.notes.push_back(
        fmt::format("The family of {} is unknown. The gains hold only if its rules are the default of your {}; if "
                    "they are, set 'family: {}' and 'version' in it.",
                    tuned.library().name(), title_of(tuned.target), to_string(family_of(tuned.target))));
  }
  switch (tuned.target) {
    case Target::OpenMpi: add_openmpi_notes(tuned); break;
    case Target::Mpich: apply_mpich_limits(tuned, options); break;
    case Target::Intel: add_intel_notes(tuned); break;
    case Target::Nccl: apply_nccl_limits(tuned); break;
  }
}

}  // namespace collsim
