include(CMakeFindDependencyMacro)

# No version is requested, because Eigen 5 rejects "3.4" and Eigen 3.4 rejects "3.4...5".
find_dependency(Eigen3 CONFIG)
if(Eigen3_VERSION VERSION_LESS 3.4)
  set(sigrep_FOUND FALSE)
  set(sigrep_NOT_FOUND_MESSAGE "sigrep needs Eigen 3.4 or later, and found ${Eigen3_VERSION}")
  return()
endif()

if(NOT TARGET sigrep::sigrep)
  include(${CMAKE_CURRENT_LIST_DIR}/sigrep-targets.cmake)

  # The optional parts depend on the consumer's machine, not on the one that made the package.
  find_package(OpenMP QUIET COMPONENTS CXX)
  target_link_libraries(sigrep::sigrep INTERFACE $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)

  include(${CMAKE_CURRENT_LIST_DIR}/find-io.cmake)
  if(sigrep_io_found)
    add_library(sigrep::io INTERFACE IMPORTED)
    target_link_libraries(sigrep::io INTERFACE sigrep::sigrep ${sigrep_io_libraries})
  endif()
endif()

# A component is a target's name. `io` is the only one that can be missing.
foreach(sigrep_component IN LISTS sigrep_FIND_COMPONENTS)
  if(TARGET sigrep::${sigrep_component})
    set(sigrep_${sigrep_component}_FOUND TRUE)
  else()
    set(sigrep_${sigrep_component}_FOUND FALSE)
    if(sigrep_FIND_REQUIRED_${sigrep_component})
      set(sigrep_FOUND FALSE)
      string(CONCAT sigrep_NOT_FOUND_MESSAGE "The component ${sigrep_component} is missing. sigrep has "
        "the optional component io, which needs the packages nlohmann_json, FastFloat and date.")
    endif()
  endif()
endforeach()
