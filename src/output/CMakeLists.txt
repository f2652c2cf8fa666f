# Reports carry their scripts and style. Each file becomes a string in a generated source.
set(assets "#include \"output/html/assets.hpp\"\n\nusing namespace std::literals;\n\n")
macro(read_asset variable path)
  file(READ "${path}" ${variable})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
endmacro()
read_asset(charts_script "${CMAKE_CURRENT_SOURCE_DIR}/html/charts.js")
read_asset(page_style "${CMAKE_CURRENT_SOURCE_DIR}/html/page.css")
set(vega_script "")
if(VEGA_BUNDLE)
  read_asset(vega_script "${VEGA_BUNDLE}")
elseif(VEGA_DIRECTORY)
  read_asset(vega_script "${CMAKE_CURRENT_SOURCE_DIR}/html/modules.js")
  # Each after those that it needs.
  foreach(module util time format loader dataflow canvas scale scenegraph statistics expression selections functions
                 event-selector parser runtime transforms view-transforms encode view)
    # Debian names one file in the singular.
    string(REPLACE selections selection file "${module}")
    read_asset(code "${VEGA_DIRECTORY}/vega-${file}.min.js")
    string(APPEND vega_script "addModule(\"vega-${module}\", function (exports, module, require) {${code}\n});\n")
  endforeach()
  string(APPEND vega_script "const vega = joinModules();\n")
else()
  message(WARNING "Vega was not found, so reports will have tables but no plots. -DVEGA_BUNDLE=PATH/vega.min.js adds them.")
endif()
string(REGEX REPLACE "//# sourceMappingURL=[^\n]*" "" vega_script "${vega_script}")
foreach(name vega_script charts_script page_style)
  string(APPEND assets "const std::string_view collsim::report::${name} = R\"embedded(${${name}})embedded\"sv;\n")
endforeach()
set(generated "${CMAKE_CURRENT_BINARY_DIR}/assets.cpp")
file(WRITE "${generated}.new" "${assets}")
file(COPY_FILE "${generated}.new" "${generated}" ONLY_IF_DIFFERENT)
set_source_files_properties("${generated}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -Wno-overlength-strings)

collsim_library(output
  SOURCES formats.cpp settings.cpp sheet.cpp text_table.cpp
          documents/calibrate.cpp documents/exec.cpp documents/explain.cpp documents/fit.cpp documents/list.cpp
          documents/plan.cpp documents/phrases.cpp documents/read.cpp documents/run.cpp documents/sweep.cpp
          documents/topology.cpp documents/training.cpp documents/tune.cpp documents/validate.cpp documents/verify.cpp
          documents/answer.cpp documents/locate.cpp documents/record.cpp documents/workload.cpp
          html/calibrate_report.cpp html/charts.cpp html/fabric_chart.cpp html/fit_report.cpp html/page.cpp
          html/locate_report.cpp html/run_report.cpp html/sweep_report.cpp html/validate_report.cpp "${generated}"
          mpi_settings/export.cpp mpi_settings/intel.cpp mpi_settings/mpich.cpp
          mpi_settings/nccl.cpp mpi_settings/openmpi.cpp nccl_tests/study.cpp
          csv/csv.cpp imb/imb_text.cpp json/json.cpp markdown/reference_pages.cpp table/plain_text.cpp
          trace/trace.cpp yaml/calibrated_platform.cpp
  USES collsim_api absl::strings nlohmann_json::nlohmann_json)
optimise_lightly(collsim_output)
