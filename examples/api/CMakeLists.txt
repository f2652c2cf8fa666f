cmake_minimum_required(VERSION 3.25)
project(own_algorithm LANGUAGES CXX)

if(NOT TARGET collsim::collsim)
  find_package(collsim REQUIRED)
endif()
add_executable(own_algorithm own_algorithm.cpp)
target_link_libraries(own_algorithm PRIVATE collsim::collsim)
