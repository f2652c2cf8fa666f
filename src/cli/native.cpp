// collsim-mpi: plays collsim's algorithms on a real MPI, so that what was simulated can be measured.

#include <mpi.h>

#include <cstdio>
#include <functional>
#include <iostream>

#include "cli/command_line.hpp"
#include "collsim/native.hpp"
#include "output/imb/imb_text.hpp"

namespace collsim::cli {
namespace {

using commands::Arguments;
using commands::with_common_flags;

ExitStatus measure_and_print(const Arguments& arguments) {
  const MeasureRequest request{.collectives = arguments.names("collective"),
                               .algorithm = arguments.text("algorithm"),
                               .sizes = arguments.sizes("sizes"),
                               .root = arguments.integer("root"),
                               .iterations = arguments.integer("iterations"),
                               .memory_limit = arguments.get("mem", parse_memory_limit).value_or(GiB),
                               .library = arguments.text("library"),
                               .method = arguments.text("method"),
                               .reduce_scatter_size = arguments.text("reduce-scatter-size")};
  std::ostream& out = std::cout << std::unitbuf;
  const MeasureListener printer{.on_start = std::bind_front(imb_text::write_banner, std::ref(out), /*simulated=*/false),
                                .on_table = std::bind_front(imb_text::write_heading, std::ref(out)),
                                .on_row = std::bind_front(imb_text::write_row, std::ref(out)),
                                .on_refusal = std::bind_front(imb_text::write_refusal, std::ref(out)),
                                .on_remark = std::bind_front(imb_text::write_comment, std::ref(out))};
  measure(request, arguments.context(), printer);
  imb_text::write_end(out);
  return ExitStatus::Done;
}

Command measure_command() {
  return {.example = "mpirun -n 64 collsim-mpi --collective allgather --algorithm ring --sizes 1:64KiB",
          .flags = with_common_flags(
              {{.name = "collective",
                .value = "NAMES",
                .help = "MPI's or IMB's names, such as allgather,bcast",
                .aliases = "--benchmark"},
               {.name = "algorithm",
                .value = "NAME",
                .help = "auto (by --library's rules; default), or a name with settings"},
               {.name = "sizes", .value = "SIZES", .help = "A list or a doubling range (default: IMB's)"},
               {.name = "root", .value = "RANK", .help = "The root of a rooted collective (default 0)"},
               {.name = "iterations", .value = "N", .help = "Calls at each size, with no warm-up (default: as IMB)"},
               {.name = "mem", .value = "GIB", .help = "Refuses sizes whose buffers need more per rank (default 1)"}},
              {"library", "method", "reduce-scatter-size"}),
          .run = measure_and_print};
}

}  // namespace
}  // namespace collsim::cli

int main(int argc, char** argv) {
  using namespace collsim::cli;
  MPI_Init(&argc, &argv);
  // One rank alone can run out of memory, and the others would wait for it for ever.
  std::set_new_handler([] {
    std::fputs("collsim-mpi: out of memory; lower --sizes or --mem\n", stderr);
    MPI_Abort(MPI_COMM_WORLD, static_cast<int>(ExitStatus::BadInput));
  });
  // Otherwise every rank reaches the same results and the same errors, so one speaks for all.
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank != 0) {
    std::cout.setstate(std::ios::failbit);
    std::cerr.setstate(std::ios::failbit);
  }
  const ExitStatus status =
      run_program("collsim-mpi", "Measures collsim's algorithms on a real MPI, and prints tables in IMB's format.",
                  {measure_command()}, {argv, static_cast<std::size_t>(argc)});
  std::cout.flush();
  MPI_Finalize();
  return static_cast<int>(status);
}
