add_library(benchmark_support INTERFACE)
target_include_directories(benchmark_support INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(benchmark_support INTERFACE sigrep_program sigrep::io benchmark::benchmark)

sigrep_add_programs(bench_ benchmark_support)

add_library(peer_kernels MODULE EXCLUDE_FROM_ALL peers/kernels.cpp peers/windows_and_words.cpp)
target_link_libraries(peer_kernels PRIVATE sigrep_program)
set_target_properties(peer_kernels PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} VISIBILITY_INLINES_HIDDEN ON)
