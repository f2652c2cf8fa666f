cmake_minimum_required(VERSION 3.25)
project(collsim VERSION 0.1.0 DESCRIPTION "simulator of MPI collectives on a cluster" LANGUAGES CXX)

option(COLLSIM_TESTS "Build the tests" ON)
option(COLLSIM_FUZZ "Build the libFuzzer targets; needs Clang" OFF)
option(COLLSIM_SANITIZE "Build only the unit tests, with ASan and UBSan; see scripts/sanitize" OFF)
option(COLLSIM_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Used where it is installed.
find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  unset(CMAKE_CXX_COMPILER_LAUNCHER CACHE)
endif()
# The libraries are also linked into the module that SMPI loads.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
# So that an installed collsim still finds a SimGrid that is outside the system's folders.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# Files are small and many. Compiling them in batches keeps the build and the lint quick.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile source files in batches")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 24)
if(COLLSIM_FUZZ OR COLLSIM_SANITIZE)
  # These builds spend most of their time on headers, so each library is one batch.
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
endif()

# The build tree has the layout of an installed one, so the program finds its files in the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(COLLSIM_HELPER_DIRECTORY "${PROJECT_BINARY_DIR}/libexec/collsim")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/collsim")
foreach(folder gpus hardware platforms libraries scenarios validation)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${PROJECT_BINARY_DIR}/share/collsim/${folder}" SYMBOLIC)
endforeach()
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/src/recorder" "${PROJECT_BINARY_DIR}/share/collsim/recorder" SYMBOLIC)

if(COLLSIM_FUZZ)
  add_compile_options(-g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

# Whose program the tests start. SMPI switches stacks behind ASan's back, so a sanitized build borrows the plain one's.
set(COLLSIM_PROGRAMS "${PROJECT_BINARY_DIR}")
if(COLLSIM_SANITIZE)
  set(COLLSIM_PROGRAMS "${PROJECT_SOURCE_DIR}/build")
  file(CREATE_LINK "${COLLSIM_PROGRAMS}/libexec" "${PROJECT_BINARY_DIR}/libexec" SYMBOLIC)
  set(CMAKE_CXX_FLAGS_RELEASE "")
  # Clang 19 warns about the insides of GCC 12's stable_sort.
  add_compile_options(-Wno-deprecated-declarations)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

foreach(folder recorder core platform collectives programs engines simulation prediction measurements analysis collsim output commands cli)
  add_subdirectory(src/${folder})
endforeach()
if(pybind11_FOUND)
  add_subdirectory(src/python)
else()
  message(STATUS "No Python headers or no pybind11 found, so the Python package will not be built")
endif()
add_subdirectory(validation)
include(cmake/Install.cmake)

if(COLLSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples/api)
  set_target_properties(own_algorithm predict PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/examples")
endif()
if(COLLSIM_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
