# The options that all of the project's own code is compiled with.
add_library(rootwalk_options INTERFACE)
target_include_directories(rootwalk_options INTERFACE ${PROJECT_SOURCE_DIR})
# The tables of operations rely on a switch that leaves out an enumerator being an error.
set(warnings -Wall -Wextra -Werror=switch -Wno-missing-field-initializers -Wno-sign-compare)
target_compile_options(rootwalk_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")

if(ROOTWALK_SANITIZE)
  # The runtime is left plain: it is linked into users' programs, and reads other functions' frames.
  set(sanitizers -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=vptr,function
    -fno-sanitize-recover=all)
  set(is_runtime $<STREQUAL:$<TARGET_PROPERTY:NAME>,rootwalk_runtime>)
  target_compile_options(rootwalk_options INTERFACE "$<$<NOT:${is_runtime}>:${sanitizers}>")
  target_link_options(rootwalk_options INTERFACE -fsanitize=address,undefined)
endif()

# Half of a build's time would go on reading the same standard headers, and instantiating the same
# templates, for file after file. So the headers are compiled once, and the sources of each folder
# together; two files of one folder can't have private helpers of one name. The preset `ci` compiles
# each file alone, to notice a missing #include and to tell clang-tidy how each is compiled.
if(ROOTWALK_SANITIZE OR NOT CMAKE_COMPILE_WARNING_AS_ERROR)
  file(CONFIGURE OUTPUT common_headers.cpp CONTENT "")
  add_library(rootwalk_common_headers OBJECT ${PROJECT_BINARY_DIR}/common_headers.cpp)
  target_link_libraries(rootwalk_common_headers PRIVATE rootwalk_options fmt::fmt)
  target_precompile_headers(rootwalk_common_headers PRIVATE <algorithm> <fmt/core.h> <functional>
    <map> <memory> <optional> <set> <span> <string> <unordered_map> <variant> <vector>)
endif()

function(rootwalk_compile_together name)
  if(NOT TARGET rootwalk_common_headers)
    return()
  endif()
  target_precompile_headers(rootwalk_${name} REUSE_FROM rootwalk_common_headers)
  target_link_libraries(rootwalk_${name} PUBLIC fmt::fmt)
  set_target_properties(rootwalk_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources rootwalk_${name} SOURCES)
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# rootwalk_library(NAME [LIBRARY...]) makes the static library rootwalk_NAME of every source file
# below the current folder.
function(rootwalk_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.S)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(rootwalk_${name} STATIC ${sources})
  target_link_libraries(rootwalk_${name} PUBLIC $<BUILD_INTERFACE:rootwalk_options> ${ARGN})
  # The runtime's files stay apart, so that a program links only those that it needs.
  if(NOT name STREQUAL runtime)
    rootwalk_compile_together(${name})
  endif()
endfunction()

# For a library whose speed is of no account, so that the tool builds sooner. -O0 would be sooner
# still, but the linker keeps just one copy of each template, and the compiler's might be this one.
function(rootwalk_optimize_less name)
  target_compile_options(rootwalk_${name} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()
