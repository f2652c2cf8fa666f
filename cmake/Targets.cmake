# Settings that every target of the project shares.
add_library(collsim_settings INTERFACE)
target_include_directories(collsim_settings INTERFACE "${PROJECT_SOURCE_DIR}/src")
target_compile_definitions(collsim_settings INTERFACE COLLSIM_VERSION="${PROJECT_VERSION}")
# Designated initialisers leave fields at their defaults on purpose.
target_compile_options(collsim_settings INTERFACE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                       -Wno-missing-field-initializers $<$<BOOL:${COLLSIM_WERROR}>:-Werror>
                       # False alarms of GCC 12: inside std::string, inside Boost.Graph, and for lambdas in coroutines.
                       $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized -Wno-subobject-linkage>)

# collsim_library(NAME SOURCES file... USES target...) makes the static library collsim_NAME.
function(collsim_library name)
  cmake_parse_arguments(arg "" "" "SOURCES;USES" ${ARGN})
  add_library(collsim_${name} STATIC ${arg_SOURCES})
  target_link_libraries(collsim_${name} PUBLIC $<BUILD_INTERFACE:collsim_settings> ${arg_USES})
endfunction()

# For the layers in which a run spends no time to speak of. They then compile in two thirds of the time.
function(optimise_lightly)
  foreach(target ${ARGN})
    target_compile_options(${target} PRIVATE $<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${COLLSIM_SANITIZE}>>>:-O1>)
  endforeach()
endfunction()
