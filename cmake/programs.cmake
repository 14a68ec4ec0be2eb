# Flags of our own tests, examples and benchmarks. None of them reaches a consumer.
set(SIGREP_ARCH_FLAGS "-march=native" CACHE STRING "Instruction set of our own programs")
separate_arguments(sigrep_arch_flags NATIVE_COMMAND "${SIGREP_ARCH_FLAGS}")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# The files of a program instantiate much the same templates, which one unit compiles once.
function(sigrep_compile_as_one target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

add_library(sigrep_program INTERFACE)
target_link_libraries(sigrep_program INTERFACE sigrep::sigrep)
target_compile_options(sigrep_program INTERFACE
  ${sigrep_arch_flags} -ffp-contract=fast -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror
  # g++ 12's AVX-512 intrinsics write `x = x` for "any value", and it reports that wherever Eigen
  # uses them. The pragmas of core/scalar.hpp do not outlast a precompiled header.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-init-self>
  # clang counts signs as conversions, and from version 22 objects to Catch2's __COUNTER__.
  $<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-sign-conversion -Wno-unknown-warning-option -Wno-c2y-extensions>)

# g++ 12 takes the partial sums in Eigen 5's dot product for uninitialised.
if(Eigen3_VERSION VERSION_GREATER_EQUAL 5)
  target_compile_options(sigrep_program INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-error=maybe-uninitialized>)
endif()

# Makes a program of each NAME.cpp in this folder, and of each subfolder NAME that has a main.cpp.
function(sigrep_add_programs prefix)
  file(GLOB singles CONFIGURE_DEPENDS *.cpp)
  foreach(source IN LISTS singles)
    cmake_path(GET source STEM name)
    add_executable(${prefix}${name} ${source})
    target_link_libraries(${prefix}${name} PRIVATE ${ARGN})
  endforeach()
  file(GLOB mains CONFIGURE_DEPENDS */main.cpp)
  foreach(main IN LISTS mains)
    cmake_path(GET main PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    add_executable(${prefix}${name} ${sources})
    target_link_libraries(${prefix}${name} PRIVATE ${ARGN})
    sigrep_compile_as_one(${prefix}${name})
  endforeach()
endfunction()
