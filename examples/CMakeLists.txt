# Compiled once for all examples. CLI11 and JSON are slow to compile, so they stay in here.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(example_support STATIC ${support_sources})
target_include_directories(example_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(example_support PUBLIC sigrep_program sigrep::io CLI11::CLI11)
target_compile_options(example_support PRIVATE -O1)

sigrep_add_programs("" example_support)

# The manual's listings are compiled, so that they cannot go stale.
file(GLOB listing_sources CONFIGURE_DEPENDS listings/*.cpp)
add_library(listings OBJECT ${listing_sources})
target_link_libraries(listings PRIVATE sigrep_program sigrep::io)
target_compile_options(listings PRIVATE -O0)
sigrep_compile_as_one(listings)
