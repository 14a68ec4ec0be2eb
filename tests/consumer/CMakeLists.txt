# A project that uses sigrep as others would; see ../project/consumers.sh.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(SIGREP_URL)
  include(FetchContent)
  FetchContent_Declare(sigrep GIT_REPOSITORY ${SIGREP_URL} GIT_TAG main)
  FetchContent_MakeAvailable(sigrep)
else()
  find_package(sigrep 0.1 REQUIRED ${SIGREP_COMPONENTS})
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE sigrep::sigrep)
