# scripts/bootstrap installs all of these.
find_package(PkgConfig REQUIRED)
pkg_check_modules(SimGrid IMPORTED_TARGET simgrid)
set(supported "collsim needs SimGrid 3.32, 3.34 to 3.36, or 4.x, with SMPI")
set(remedy "To use one in another place, configure a new build folder with -DCMAKE_PREFIX_PATH=ITS_PREFIX.")
if(NOT SimGrid_FOUND)
  message(FATAL_ERROR "${supported}, and found none. ${remedy}")
elseif(NOT SimGrid_VERSION MATCHES "^(3\\.3[2456]|4\\.[0-9]+)($|\\.)")
  message(FATAL_ERROR "${supported}, and found ${SimGrid_VERSION} in ${SimGrid_PREFIX}. ${remedy}")
endif()
find_program(SMPICXX smpicxx HINTS "${SimGrid_PREFIX}/bin" REQUIRED)
find_path(SMPI_INCLUDE_DIRECTORY smpi_helpers.h PATH_SUFFIXES smpi HINTS "${SimGrid_INCLUDEDIR}" REQUIRED)

find_package(Threads REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(absl REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(yaml-cpp REQUIRED)
# Its target has a namespace from 0.8 on.
set(COLLSIM_YAML yaml-cpp)
if(TARGET yaml-cpp::yaml-cpp)
  set(COLLSIM_YAML yaml-cpp::yaml-cpp)
endif()
find_library(CSV_LIBRARY csv REQUIRED)
find_path(CSV_INCLUDE_DIRECTORY csv.h REQUIRED)
find_package(ZLIB REQUIRED)
# Debian gives OTF2 3 another name.
find_library(OTF2_LIBRARY NAMES open-trace-format2 otf2 REQUIRED)
find_path(OTF2_INCLUDE_DIRECTORY otf2/otf2.h REQUIRED)
find_library(PUGIXML_LIBRARY pugixml REQUIRED)
find_path(PUGIXML_INCLUDE_DIRECTORY pugixml.hpp REQUIRED)
# Of Ceres only TinySolver is used. It is all in a header, so neither Ceres nor glog is linked.
find_path(CERES_INCLUDE_DIRECTORY ceres/tiny_solver.h REQUIRED)

# Optional: Vega for the plots of reports, as one file or as Debian 12's modules.
find_file(VEGA_BUNDLE vega.min.js PATHS /usr/share/javascript/vega)
find_path(VEGA_DIRECTORY vega-view.min.js PATHS /usr/share/javascript/vega)

# Optional: a real MPI, for collsim-mpi and the comparison with Open MPI.
set(MPI_CXX_SKIP_MPICXX ON)
if(NOT SKBUILD)
  find_package(MPI QUIET COMPONENTS CXX)
endif()

# Optional, unless pip builds it: Python and pybind11, for the package. By default it is for the system's Python.
if(NOT SKBUILD AND NOT DEFINED Python_EXECUTABLE AND EXISTS /usr/bin/python3)
  set(Python_EXECUTABLE /usr/bin/python3)
endif()
if(SKBUILD)
  set(needed REQUIRED)
endif()
find_package(Python 3.10 ${needed} COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  find_package(pybind11 2.10 ${needed} CONFIG)
  set(COLLSIM_PYTHON python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR})
endif()
