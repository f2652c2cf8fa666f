collsim_library(analysis
  SOURCES library_choices.cpp load_bound.cpp overlap.cpp scenario.cpp study.cpp study_plan.cpp what_ifs.cpp
          calibrate/advice.cpp calibrate/bands.cpp calibrate/calibrate.cpp calibrate/corrections.cpp
          calibrate/least_squares.cpp calibrate/model.cpp
          calibrate/observations.cpp calibrate/parameter_fit.cpp calibrate/parameters.cpp calibrate/plan.cpp
          calibrate/rules.cpp calibrate/stored_measurements.cpp
          explain/critical_path.cpp explain/explain.cpp  explain/timeline.cpp
          fit/fit.cpp fit/fit_file.cpp fit/line_fit.cpp fit/piecewise.cpp
          sweep/axes.cpp sweep/layouts.cpp sweep/plan.cpp sweep/recommendation.cpp sweep/run.cpp
          sweep/shard.cpp sweep/store.cpp sweep/sweep.cpp
          topology/drawing.cpp topology/figures.cpp topology/inventory.cpp
          topology/simgrid_export.cpp
          tune/export_limits.cpp tune/search.cpp tune/target.cpp tune/tune.cpp
          findings/baseline.cpp findings/candidate_faults.cpp findings/complaints.cpp findings/examination.cpp
          findings/failures.cpp findings/gpu_faults.cpp findings/offload.cpp findings/pair_faults.cpp findings/peers.cpp
          findings/plausibility.cpp findings/progress.cpp findings/rules.cpp findings/shape_of_curve.cpp
          findings/slow_sizes.cpp findings/slow_tables.cpp findings/trial.cpp
          findings/pair_verdict.cpp findings/verdict.cpp
          hardware/known_hardware.cpp hardware/published_times.cpp hardware/recognition.cpp
          locate/host_groups.cpp locate/locate.cpp locate/pair_plan.cpp
          locate/slow_parts.cpp locate/wiring.cpp
          validate/conclusion.cpp validate/gpu_setup.cpp validate/series.cpp validate/setup.cpp validate/validate.cpp
          verify/given_values.cpp verify/verification.cpp
          derive/derive.cpp derive/from_profile.cpp derive/from_recording.cpp derive/neighbours.cpp
  USES collsim_prediction collsim_measurements Eigen3::Eigen)
target_include_directories(collsim_analysis SYSTEM PRIVATE "${CERES_INCLUDE_DIRECTORY}")

if(COLLSIM_SANITIZE)
  # Unoptimised, Eigen's small matrices would take most of the tests' time.
  set_source_files_properties(fit/line_fit.cpp PROPERTIES COMPILE_OPTIONS -O2)
endif()
optimise_lightly(collsim_analysis)
