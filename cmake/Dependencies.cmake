# Each library comes from the system if it is there (scripts/setup installs Debian's), and
# otherwise from its makers, at the version that Debian 12 has.
include(FetchContent)

# rootwalk_dependency(NAME DEBIAN-PACKAGE REPOSITORY REVISION) also sets NAME_LICENCE to the files
# that have the library's licence, if it finds any.
macro(rootwalk_dependency name package repository revision)
  find_package(${name} QUIET)
  if(${name}_FOUND)
    file(GLOB ${name}_LICENCE /usr/share/doc/${package}/copyright)
  else()
    message(STATUS "${name} is not installed; fetching ${revision}")
    if(EXISTS ${PROJECT_BINARY_DIR}/sources/${name})  # scripts/dependencies has unpacked Debian's.
      string(TOUPPER FETCHCONTENT_SOURCE_DIR_${name} override)
      set(${override} ${PROJECT_BINARY_DIR}/sources/${name})
    endif()
    FetchContent_Declare(${name} GIT_REPOSITORY https://github.com/${repository}.git
      GIT_TAG ${revision} SOURCE_SUBDIR added-below)
    FetchContent_MakeAvailable(${name})
    FetchContent_GetProperties(${name} SOURCE_DIR source BINARY_DIR binary)
    # Left out of `all`, a library's own files are not installed with ours.
    add_subdirectory(${source} ${binary} EXCLUDE_FROM_ALL SYSTEM)
    file(GLOB ${name}_LICENCE LIST_DIRECTORIES false ${source}/LICENSE*)
  endif()
endmacro()

set(ASMJIT_STATIC ON)
if(CMAKE_CROSSCOMPILING)  # Most of asmjit goes unused, and there it would have to be compiled.
  foreach(part JIT AARCH32 AARCH64 BUILDER COMPILER LOGGING)
    set(ASMJIT_NO_${part} ON CACHE BOOL "")
  endforeach()
endif()
set(CMAKE_POLICY_VERSION_MINIMUM 3.5)  # CMake 4 would refuse the older libraries' build files.

# Later versions of asmjit renamed its interface, and its package does not say which version it is.
find_file(ASMJIT_EMITTER_HEADER asmjit/core/emitter.h)
if(ASMJIT_EMITTER_HEADER)
  file(STRINGS ${ASMJIT_EMITTER_HEADER} has_our_names REGEX "addDiagnosticOptions")
  if(NOT has_our_names)
    set(CMAKE_DISABLE_FIND_PACKAGE_asmjit ON)
  endif()
endif()

rootwalk_dependency(fmt libfmt-dev fmtlib/fmt 9.1.0)
rootwalk_dependency(asmjit libasmjit-dev asmjit/asmjit 5b5b0b38775938df4d3779604ff1db60b9a9dcbf)
if(NOT EMSCRIPTEN)  # The playground has no command line.
  rootwalk_dependency(CLI11 libcli11-dev CLIUtils/CLI11 v2.1.2)
endif()
rootwalk_dependency(nlohmann_json nlohmann-json3-dev nlohmann/json v3.11.2)
set(rootwalk_libraries fmt asmjit CLI11 nlohmann_json)

if(ROOTWALK_TESTS)
  rootwalk_dependency(GTest libgtest-dev google/googletest release-1.12.1)
endif()
