# The recorder is preloaded into the user's program, so it is built by each MPI's own compiler, as docs/recording.md
# does it for a cluster's.
file(GLOB sources CONFIGURE_DEPENDS *.c)
file(GLOB headers CONFIGURE_DEPENDS *.h)
foreach(family openmpi mpich)
  find_program(MPICC_${family} mpicc.${family})
  if(NOT MPICC_${family})
    continue()
  endif()
  set(recorder "${COLLSIM_HELPER_DIRECTORY}/recorder-${family}.so")
  # GCC mistakes the arrays in MPI's prototypes for promises.
  add_custom_command(OUTPUT "${recorder}" DEPENDS ${sources} ${headers} VERBATIM COMMAND_EXPAND_LISTS
                     COMMAND "${MPICC_${family}}" -O2 -shared -fPIC -Wall -Wextra -Wconversion -Wno-array-parameter
                             $<$<BOOL:${COLLSIM_WERROR}>:-Werror> -o "${recorder}" ${sources})
  list(APPEND recorders "${recorder}")
endforeach()
add_custom_target(collsim_recorders DEPENDS ${recorders})
install(PROGRAMS ${recorders} DESTINATION libexec/collsim)
install(FILES ${sources} ${headers} DESTINATION share/collsim/recorder)
