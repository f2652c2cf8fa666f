collsim_library(api SOURCES collsim.cpp USES collsim_prediction)
# The installed package defines it as the place where it is found.
target_compile_definitions(collsim_api PUBLIC "$<BUILD_INTERFACE:COLLSIM_PREFIX=\"${PROJECT_BINARY_DIR}\">")
add_library(collsim::collsim ALIAS collsim_api)
