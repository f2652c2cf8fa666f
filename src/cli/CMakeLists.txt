# Only command_line.cpp includes CLI11, which is slow to compile.
collsim_library(command_line SOURCES command_line.cpp USES collsim_commands CLI11::CLI11)

add_executable(collsim main.cpp)
target_link_libraries(collsim PRIVATE collsim_command_line)
add_dependencies(collsim smpi-launcher)
if(NOT COLLSIM_SANITIZE)
  add_dependencies(collsim collsim_recorders)
endif()

set(share "${PROJECT_BINARY_DIR}/share")
file(MAKE_DIRECTORY "${share}/man/man1" "${share}/bash-completion/completions")
add_custom_command(TARGET collsim POST_BUILD VERBATIM
                   COMMAND collsim manual -o "${share}/man/man1/collsim.1"
                   COMMAND collsim completion -o "${share}/bash-completion/completions/collsim")

if(MPI_CXX_FOUND)
  # The same player that SMPI runs, compiled for the real MPI.
  add_executable(collsim-mpi native.cpp ../collsim/native.cpp ../programs/mpi/player.cpp)
  target_link_libraries(collsim-mpi PRIVATE collsim_command_line MPI::MPI_CXX)
else()
  message(STATUS "No MPI found, so collsim-mpi will not be built")
endif()
optimise_lightly(collsim_command_line collsim)
