find_package(GTest)
find_package(Python3 3.10 COMPONENTS Interpreter)
find_library(RAPIDCHECK rapidcheck)
if(NOT GTest_FOUND OR NOT Python3_FOUND OR NOT RAPIDCHECK)
  message(WARNING "The tests are left out, since they need GoogleTest, RapidCheck and Python 3.10.")
  return()
endif()

# GLOB rather than a list, so that a new test file cannot be forgotten.
file(GLOB sources CONFIGURE_DEPENDS */*_test.cpp support/*.cpp)
if(COLLSIM_SANITIZE)
  # These only start the program.
  list(FILTER sources EXCLUDE REGEX "/tests/cli/[^/]*$")
endif()
add_executable(collsim_tests ${sources})
target_include_directories(collsim_tests PRIVATE .)
target_compile_definitions(collsim_tests PRIVATE COLLSIM_SOURCE="${PROJECT_SOURCE_DIR}" COLLSIM_BUILD="${COLLSIM_PROGRAMS}")
target_compile_options(collsim_tests PRIVATE -O0)
target_link_libraries(collsim_tests PRIVATE collsim_output collsim_api GTest::gmock_main "${RAPIDCHECK}")
set_target_properties(collsim_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

include(GoogleTest)
set(cases 100)
if(COLLSIM_SANITIZE)
  set(cases 20)
endif()
gtest_discover_tests(collsim_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
                     PROPERTIES TIMEOUT 600 ENVIRONMENT "RC_PARAMS=seed=2024 max_success=${cases}")
if(COLLSIM_SANITIZE)
  return()
endif()

add_executable(locate-trials analysis/locate_trials.cpp)
target_include_directories(locate-trials PRIVATE .)
target_link_libraries(locate-trials PRIVATE collsim_api)
set_target_properties(locate-trials PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

# MPI programs for `collsim exec`, built as a user would build them.
find_program(SMPICC smpicc HINTS "${SimGrid_PREFIX}/bin" REQUIRED)
foreach(source tests/programs/behave.c tests/programs/datatypes.c tests/programs/every_collective.c
               tests/programs/communicators.c tests/programs/matching.c tests/programs/one_call.c tests/programs/overlap.c
               examples/heat.c)
  cmake_path(GET source STEM name)
  add_custom_command(OUTPUT ${name} DEPENDS "${PROJECT_SOURCE_DIR}/${source}" VERBATIM
                     COMMAND "${SMPICC}" -Wall -Wextra $<$<BOOL:${COLLSIM_WERROR}>:-Werror> -o ${name} "${PROJECT_SOURCE_DIR}/${source}"
                     COMMAND_EXPAND_LISTS)
  list(APPEND programs ${name})
endforeach()
add_custom_target(collsim_test_programs DEPENDS ${programs})
add_dependencies(collsim_tests collsim collsim_test_programs)

function(python_test name script)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B "${PROJECT_SOURCE_DIR}/${script}" ${ARGN})
  # A cost makes CTest start these long tests first.
  set_tests_properties(${name} PROPERTIES COST 100 TIMEOUT 900)
endfunction()
add_subdirectory(release)
python_test(Architecture.LayersHold tests/layers.py)
set(COLLSIM_MEASUREMENTS "${PROJECT_SOURCE_DIR}/../shared/measured" CACHE PATH "Public measurements; see docs/accuracy.md")
python_test(Accuracy.DoesNotRegress validation/regression.py "${COLLSIM_MEASUREMENTS}" --program "$<TARGET_FILE:collsim>")
python_test(Docs.LinksHold tests/links.py)
python_test(Docs.CommandsRun tests/cli/run_documented_commands.py "${PROJECT_BINARY_DIR}")
python_test(Terminal.ColourWidthAndProgress tests/cli/on_a_terminal.py "$<TARGET_FILE:collsim>")
python_test(Calibrate.RecoversAKnownMachine validation/recovery.py --libraries unpublished --nodes 4 --ppn 8 --program "$<TARGET_FILE:collsim>")
# Debian's Selenium is for Debian's own Python.
add_test(NAME Reports.InChromium COMMAND /usr/bin/python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/output/reports_in_browser.py" "$<TARGET_FILE:collsim>")
if(TARGET collsim_python)
  add_test(NAME Python.Package COMMAND Python::Interpreter -B -m pytest -q -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}/python")
  set_tests_properties(Python.Package PROPERTIES COST 100 TIMEOUT 900
                       ENVIRONMENT "PYTHONPATH=${COLLSIM_PYTHON_PATH};PYTHONDONTWRITEBYTECODE=1")
  set(python_for_package "${Python_EXECUTABLE}")
endif()
python_test(Installed.Works tests/cli/installed.py "${PROJECT_BINARY_DIR}" "${python_for_package}")
if(PROJECT_BINARY_DIR STREQUAL "${PROJECT_SOURCE_DIR}/build")
  add_test(NAME Docs.DemoRuns COMMAND "${PROJECT_SOURCE_DIR}/scripts/demo")
  # Each algorithm ran on SMPI, flow agreed within 2%, and the script reached its end.
  set_tests_properties(Docs.DemoRuns PROPERTIES COST 100 PASS_REGULAR_EXPRESSION
    "doubling +smpi.*exchange +smpi.*linear +smpi.*linear +smpi.*most[ \n][01]\\..*Reports, before and after")
endif()
python_test(Mpich.ObeysAnExport validation/tuned.py mpich --ranks 6 --sizes 4,4KiB --build "${PROJECT_BINARY_DIR}")
if(TARGET openmpi-oracle)
  target_compile_definitions(collsim_tests PRIVATE COLLSIM_HAS_MPI)
  python_test(OpenMpi.SendsTheSameMessages validation/openmpi/compare.py --quick --build "${PROJECT_BINARY_DIR}")
  python_test(OpenMpi.ObeysAnExport validation/tuned.py openmpi --ranks 6 --sizes 4,512,64KiB --build "${PROJECT_BINARY_DIR}")
endif()
