cmake_minimum_required(VERSION 3.25)
project(rootwalk VERSION 0.2.0 LANGUAGES CXX ASM
  DESCRIPTION "compiler back end that shows how a moving collector finds its roots")

include(CheckCXXSymbolExists)
check_cxx_symbol_exists(ROOTWALK_CAN_RUN ${PROJECT_SOURCE_DIR}/runtime/platform.h ROOTWALK_CAN_RUN)

if(ROOTWALK_CAN_RUN)
  find_package(GTest QUIET)
elseif(ROOTWALK_TESTS)
  message(FATAL_ERROR "The tests run compiled code, so they need x86-64 Linux; see docs/install.md.")
endif()
option(ROOTWALK_TESTS "Build the tests and benchmarks" ${GTest_FOUND})
option(ROOTWALK_SANITIZE "Build with sanitizers, and build the fuzzers (needs clang)" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CXX_FLAGS)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Library.cmake)

# The public headers, which answers to exercises are compiled against.
file(GLOB rootwalk_step_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} */steps/*.h)
list(APPEND rootwalk_step_headers emit/bytes.h ir/bits.h runtime/format/stack_map.h)

# Each folder may use only those before it; its CMakeLists.txt says which.
foreach(folder ir runtime passes isel regalloc emit target/x64 target/ptx verify
    simulator pipeline viz system course)
  add_subdirectory(${folder})
endforeach()
if(EMSCRIPTEN)
  add_subdirectory(playground)
else()
  add_subdirectory(driver)
  add_subdirectory(packaging)
endif()

if(ROOTWALK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
