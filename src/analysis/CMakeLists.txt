collsim_library(analysis
  SOURCES load_bound.cpp scenario.cpp study.cpp
          calibrate/advice.cpp calibrate/bands.cpp calibrate/calibrate.cpp calibrate/corrections.cpp calibrate/model.cpp
          calibrate/observations.cpp calibrate/parameter_fit.cpp calibrate/parameters.cpp calibrate/plan.cpp
          calibrate/rules.cpp
          explain/critical_path.cpp explain/explain.cpp explain/levers.cpp explain/timeline.cpp
          fit/fit.cpp fit/fit_file.cpp fit/line_fit.cpp fit/piecewise.cpp
          sweep/plan.cpp sweep/shard.cpp sweep/store.cpp sweep/sweep.cpp
          topology/bisection.cpp topology/figures.cpp
          tune/export_limits.cpp tune/search.cpp tune/target.cpp tune/tune.cpp
          validate/baseline.cpp validate/failures.cpp validate/offload.cpp validate/plausibility.cpp validate/series.cpp
          validate/setup.cpp validate/shape_of_curve.cpp validate/validate.cpp
          verify/given_values.cpp verify/verification.cpp
  USES collsim_measurements Eigen3::Eigen PkgConfig::NLopt)
if(COLLSIM_SANITIZE)
  # Unoptimised, Eigen's small matrices would take most of the tests' time.
  set_source_files_properties(fit/line_fit.cpp PROPERTIES COMPILE_OPTIONS -O2)
endif()
