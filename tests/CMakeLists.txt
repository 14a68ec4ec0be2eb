add_library(test_flags INTERFACE)
target_include_directories(test_flags INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_flags INTERFACE sigrep_program sigrep::io Catch2::Catch2)
# Eigen's assertions stay on, and -O1 compiles fastest for the speed that the tests need.
target_compile_options(test_flags INTERFACE -O1 -UNDEBUG)
target_compile_definitions(test_flags INTERFACE
  EIGEN_RUNTIME_NO_MALLOC SIGREP_TEST_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

add_library(test_main OBJECT support/main.cpp)
target_link_libraries(test_main PUBLIC test_flags)
add_library(test_support OBJECT support/allocations.cpp)
target_link_libraries(test_support PUBLIC test_flags)
target_precompile_headers(test_support PRIVATE support/test.hpp)

# One program for each folder, which mirrors a folder of the library.
add_custom_target(tests)
foreach(folder core algebra data learn process signature reservoir njode io examples)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(sources)
    add_executable(test_${folder} ${sources})
    target_link_libraries(test_${folder} PRIVATE test_main test_support)
    target_precompile_headers(test_${folder} REUSE_FROM test_support)
    add_dependencies(tests test_${folder})
    add_test(NAME ${folder} COMMAND test_${folder})
  endif()
endforeach()

# examples/NAME.sh tests the example NAME as a user runs it; its argument is the program.
file(GLOB scripts CONFIGURE_DEPENDS examples/*.sh)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_dependencies(tests ${name})
  add_test(NAME example_${name} COMMAND bash ${script} $<TARGET_FILE:${name}>)
endforeach()
