# Each folder of src/ is a part, and becomes one module for each instruction set: sigrep._SET.PART.
# No code is shared between modules, and one is loaded only on a processor that can run all of it.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(all_sets baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  list(APPEND all_sets avx2 avx512)
endif()
set(SIGREP_PYTHON_SETS "${all_sets}" CACHE STRING "The instruction sets to build")
file(GLOB all_parts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/src src/*)
list(FILTER all_parts EXCLUDE REGEX "\\.")
set(SIGREP_PYTHON_PARTS "${all_parts}" CACHE STRING "The parts to build")

# src/platform.cpp asks the processor for the same features.
set(baseline_flags "")
set(avx2_flags -mavx2 -mfma)
set(avx512_flags ${avx2_flags} -mavx512f -mavx512dq -mavx512vl -mavx512bw)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

function(sigrep_add_module target name folder)
  nanobind_add_module(${target} NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN sigrep ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${folder})
  install(TARGETS ${target} LIBRARY DESTINATION ${folder} COMPONENT python)
endfunction()

sigrep_add_module(python_platform _platform sigrep src/platform.cpp)
list(JOIN SIGREP_PYTHON_SETS " " built_sets)
target_compile_definitions(python_platform PRIVATE
  SIGREP_VERSION="${PROJECT_VERSION}" SIGREP_BUILT_SETS="${built_sets}")

add_library(python_part INTERFACE)
target_link_libraries(python_part INTERFACE sigrep::io nanobind-static)
target_include_directories(python_part INTERFACE src)
# With one alignment for all instruction sets, portable code can hand Eigen's objects to the rest.
target_compile_definitions(python_part INTERFACE
  EIGEN_MAX_ALIGN_BYTES=64 EIGEN_MAX_STATIC_ALIGN_BYTES=64 NB_DOMAIN=sigrep)
target_compile_options(python_part INTERFACE -O2 -ffp-contract=fast)

add_library(python_common STATIC src/arrays.cpp src/errors.cpp)
target_link_libraries(python_common PUBLIC python_part)
# First, because Debian links the system's NumPy into Python's own include folder.
target_include_directories(python_common SYSTEM BEFORE PRIVATE ${Python_NumPy_INCLUDE_DIRS})

foreach(part IN LISTS SIGREP_PYTHON_PARTS)
  # PART/portable/ is compiled once, and must use nothing that follows the vector width.
  file(GLOB portable_sources CONFIGURE_DEPENDS src/${part}/portable/*.cpp)
  add_library(python_${part} OBJECT src/forks.cpp ${portable_sources})
  target_link_libraries(python_${part} PUBLIC python_common)

  file(GLOB sources CONFIGURE_DEPENDS src/${part}/*.cpp)
  foreach(set IN LISTS SIGREP_PYTHON_SETS)
    if(NOT set IN_LIST all_sets)
      message(FATAL_ERROR "SIGREP_PYTHON_SETS: expected some of ${all_sets}, got ${set}")
    endif()
    sigrep_add_module(python_${part}_${set} ${part} sigrep/_${set} ${sources})
    target_link_libraries(python_${part}_${set} PRIVATE python_${part})
    target_compile_options(python_${part}_${set} PRIVATE ${${set}_flags})
    if(part STREQUAL paths)  # its files need the same engines, which then compile once
      set_target_properties(python_${part}_${set} PROPERTIES UNITY_BUILD ON)
    endif()
  endforeach()
endforeach()
