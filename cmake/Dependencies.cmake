# Each library comes from the system if it is there (scripts/setup installs Debian's), and
# otherwise from its makers, at the version that Debian 12 has.
include(FetchContent)

# rootwalk_dependency(PACKAGE REPOSITORY REVISION)
macro(rootwalk_dependency package repository revision)
  find_package(${package} QUIET)
  if(NOT ${package}_FOUND)
    message(STATUS "${package} is not installed; fetching ${revision}")
    FetchContent_Declare(${package} SYSTEM
      GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${revision})
    FetchContent_MakeAvailable(${package})
  endif()
endmacro()

set(ASMJIT_STATIC ON)
set(ASMJIT_NO_INSTALL ON)
set(INSTALL_GTEST OFF)

rootwalk_dependency(fmt fmtlib/fmt 9.1.0)
# Later versions of asmjit renamed its interface.
rootwalk_dependency(asmjit asmjit/asmjit 5b5b0b38775938df4d3779604ff1db60b9a9dcbf)
rootwalk_dependency(CLI11 CLIUtils/CLI11 v2.1.2)
rootwalk_dependency(nlohmann_json nlohmann/json v3.11.2)
if(ROOTWALK_TESTS)
  rootwalk_dependency(GTest google/googletest release-1.12.1)
endif()
