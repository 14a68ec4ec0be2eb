# Compiled once for all examples. CLI11 and JSON are slow to compile, so they stay in here.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(example_support STATIC ${support_sources})
target_include_directories(example_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(example_support PUBLIC sigrep_program sigrep::io CLI11::CLI11)
# The examples take the manual's -O2, which compiles a fifth faster than CMake's -O3.
target_compile_options(example_support PRIVATE -O1 INTERFACE $<$<CONFIG:Release>:-O2>)

sigrep_add_programs("" example_support)

# The manual's listings are compiled, so that they cannot go stale.
file(GLOB listing_sources CONFIGURE_DEPENDS listings/*.cpp)
add_library(listings OBJECT ${listing_sources})
target_link_libraries(listings PRIVATE sigrep_program sigrep::io)
# They are never linked, so -flto spares making their machine code.
target_compile_options(listings PRIVATE -O0 -flto)
sigrep_compile_as_one(listings)
