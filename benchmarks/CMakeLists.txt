add_library(benchmark_support INTERFACE)
target_include_directories(benchmark_support INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(benchmark_support INTERFACE sigrep_program sigrep::io benchmark::benchmark)

sigrep_add_programs(bench_ benchmark_support)
