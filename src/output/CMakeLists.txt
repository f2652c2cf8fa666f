# Reports carry their scripts and style. Each file becomes a string in a generated source.
set(assets "#include \"output/report/assets.hpp\"\n\nusing namespace std::literals;\n\n")
macro(read_asset variable path)
  file(READ "${path}" ${variable})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
endmacro()
read_asset(charts_script "${CMAKE_CURRENT_SOURCE_DIR}/report/charts.js")
read_asset(page_style "${CMAKE_CURRENT_SOURCE_DIR}/report/page.css")
set(vega_script "")
if(VEGA_BUNDLE)
  read_asset(vega_script "${VEGA_BUNDLE}")
elseif(VEGA_DIRECTORY)
  read_asset(vega_script "${CMAKE_CURRENT_SOURCE_DIR}/report/modules.js")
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
  SOURCES calibrate_output.cpp catalogue.cpp explain_output.cpp fit_output.cpp imb_text.cpp key_reference.cpp plan_output.cpp
          prediction_text.cpp read_output.cpp run_output.cpp sheet.cpp simgrid_export.cpp sweep_output.cpp
          text_table.cpp titles.cpp topology_output.cpp trace_output.cpp validate_output.cpp verify_output.cpp
          profile_output.cpp tune_output.cpp workload_output.cpp export/export.cpp export/intel.cpp export/mpich.cpp export/mpich_tree.cpp
          export/openmpi.cpp report/workload_report.cpp
          report/calibrate_report.cpp report/charts.cpp report/fabric_chart.cpp report/fit_report.cpp report/page.cpp
          report/run_report.cpp report/sweep_report.cpp report/validate_report.cpp "${generated}"
  USES collsim_analysis nlohmann_json::nlohmann_json)
