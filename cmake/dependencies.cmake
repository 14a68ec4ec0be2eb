include(FetchContent)

# Takes an installed package, or else fetches the pinned release.
macro(sigrep_require package repository tag)
  find_package(${package} CONFIG QUIET)
  if(NOT ${package}_FOUND)
    message(STATUS "${package} is not installed: fetching ${tag}")
    FetchContent_Declare(${package} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON ${ARGN})
    FetchContent_MakeAvailable(${package})
  endif()
endmacro()

# No version is requested, because Eigen 5 rejects "3.4" and Eigen 3.4 rejects "3.4...5".
if(NOT TARGET Eigen3::Eigen)
  # The subfolder has no CMakeLists.txt, which keeps Eigen's own targets out of the build.
  sigrep_require(Eigen3 https://gitlab.com/libeigen/eigen.git 3.4.0 SOURCE_SUBDIR Eigen)
  if(NOT Eigen3_FOUND)
    add_library(Eigen3::Eigen INTERFACE IMPORTED GLOBAL)
    target_include_directories(Eigen3::Eigen INTERFACE ${eigen3_SOURCE_DIR})
  elseif(Eigen3_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "sigrep needs Eigen 3.4 or later, and found ${Eigen3_VERSION}")
  endif()
endif()

find_package(OpenMP QUIET COMPONENTS CXX)

if(sigrep_programs OR SIGREP_PYTHON)
  # CMake 4 refuses projects that ask for less than 3.5, as these CLI11 and nlohmann_json do.
  set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
  sigrep_require(nlohmann_json https://github.com/nlohmann/json.git v3.11.2)
  sigrep_require(FastFloat https://github.com/fastfloat/fast_float.git v3.9.0)
  sigrep_require(date https://github.com/HowardHinnant/date.git v3.0.1)
endif()

if(sigrep_programs)
  sigrep_require(CLI11 https://github.com/CLIUtils/CLI11.git v2.1.2)
  sigrep_require(Catch2 https://github.com/catchorg/Catch2.git v2.13.10)
  if(SIGREP_BENCHMARKS)
    set(BENCHMARK_ENABLE_TESTING OFF)
    set(BENCHMARK_ENABLE_INSTALL OFF)
    sigrep_require(benchmark https://github.com/google/benchmark.git v1.7.1)
  endif()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/find-io.cmake)
