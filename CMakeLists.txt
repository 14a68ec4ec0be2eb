cmake_minimum_required(VERSION 3.22)
project(sigrep VERSION 0.2.0 LANGUAGES CXX
  DESCRIPTION "Signatures, randomized signatures and the PD-NJ-ODE forecaster")

# Inside another project only the library exists, whatever that project's BUILD_TESTING says.
if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests, the examples and the benchmarks" ON)
  option(SIGREP_BENCHMARKS "With BUILD_TESTING, build the benchmarks too" ON)
  option(SIGREP_PYTHON "Build the modules of the Python package" OFF)
  set(sigrep_programs ${BUILD_TESTING})
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)

add_library(sigrep INTERFACE)
add_library(sigrep::sigrep ALIAS sigrep)
target_compile_features(sigrep INTERFACE cxx_std_20)
target_include_directories(sigrep INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(sigrep INTERFACE Eigen3::Eigen
  $<BUILD_INTERFACE:$<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>>)

if(sigrep_io_found)
  add_library(sigrep_io INTERFACE)
  add_library(sigrep::io ALIAS sigrep_io)
  target_link_libraries(sigrep_io INTERFACE sigrep ${sigrep_io_libraries})
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()

if(sigrep_programs)
  include(cmake/programs.cmake)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
  if(SIGREP_BENCHMARKS)
    add_subdirectory(benchmarks)
  endif()
endif()

if(SIGREP_PYTHON)
  add_subdirectory(python)
endif()
