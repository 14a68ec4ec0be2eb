add_library(test_flags INTERFACE)
target_include_directories(test_flags INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_flags INTERFACE sigrep_program sigrep::io Catch2::Catch2)
# Eigen's assertions stay on, and -O1 compiles fastest for the speed that the tests need.
target_compile_options(test_flags INTERFACE -O1 -UNDEBUG)
target_compile_definitions(test_flags INTERFACE
  EIGEN_RUNTIME_NO_MALLOC SIGREP_TEST_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

add_library(test_main OBJECT support/main.cpp)
target_link_libraries(test_main PUBLIC test_flags)
set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
add_library(test_support OBJECT support/allocations.cpp)
target_link_libraries(test_support PUBLIC test_flags)
target_precompile_headers(test_support PRIVATE support/test.hpp)

add_custom_target(tests)
add_custom_target(library_tests)
add_dependencies(tests library_tests listings)

# Makes test_FOLDER from the sources in FOLDER, and in any further folders.
function(sigrep_add_test_program folder)
  list(TRANSFORM ARGV APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_executable(test_${folder} ${sources})
  target_link_libraries(test_${folder} PRIVATE test_main test_support)
  add_dependencies(library_tests test_${folder})
endfunction()

# qemu-user 7.2 aborts when a fork starts a thread. [.] marks the tests that are always hidden.
if(CMAKE_CROSSCOMPILING_EMULATOR)
  set(test_filter "~[fork]~[.]")
endif()

# The same, compiled as one unit and run as one test.
function(sigrep_add_tests folder)
  sigrep_add_test_program(${ARGV})
  target_precompile_headers(test_${folder} REUSE_FROM test_support)
  sigrep_compile_as_one(test_${folder})
  add_test(NAME ${folder} COMMAND test_${folder} ${test_filter})
endfunction()

foreach(folder core algebra data learn process signature kernel reservoir)
  sigrep_add_tests(${folder})
endforeach()
# These instantiate the same models, which one unit compiles once.
sigrep_add_tests(forecaster baseline njode)
sigrep_add_tests(io tabular)

sigrep_add_test_program(fast_math)
set_source_files_properties(fast_math/bad_input_test.cpp PROPERTIES COMPILE_OPTIONS "-O2;-ffast-math")
add_test(NAME fast_math COMMAND test_fast_math)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND)
  sigrep_add_test_program(mpi)
  target_link_libraries(test_mpi PRIVATE MPI::MPI_CXX)
  add_test(NAME mpi COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:test_mpi>)
  # Open MPI otherwise refuses to run in a container, as root or on one core.
  set_tests_properties(mpi PROPERTIES TIMEOUT 300 ENVIRONMENT
    "OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_rmaps_base_oversubscribe=1")
else()
  add_test(NAME mpi COMMAND ${CMAKE_COMMAND} -E echo "MPI is not installed")
  set_tests_properties(mpi PROPERTIES SKIP_REGULAR_EXPRESSION "not installed")
endif()

# examples/NAME.sh tests the example NAME as a user runs it; its argument is the program.
# Further scripts for the same example are called NAME.TOPIC.sh.
file(GLOB scripts CONFIGURE_DEPENDS examples/*.sh)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_dependencies(tests ${name})
  cmake_path(GET script STEM LAST_ONLY test)
  add_test(NAME example_${test} COMMAND bash ${script} $<TARGET_FILE:${name}>)
endforeach()

add_test(NAME include_order COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/project/include_order.sh)
add_test(NAME misuse COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/project/misuse.sh ${CMAKE_CXX_COMPILER}
  -I${PROJECT_SOURCE_DIR}/include -isystem $<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>)

# The longest start first, so that none is left running alone.
set_tests_properties(example_two_sample forecaster misuse PROPERTIES COST 1)
