cmake_minimum_required(VERSION 3.25)
project(rootwalk VERSION 0.1.0 LANGUAGES CXX ASM)

option(ROOTWALK_TESTS "Build the tests and benchmarks" ON)
option(ROOTWALK_SANITIZE "Build with sanitizers (needs clang)" OFF)
option(ROOTWALK_FUZZ "With ROOTWALK_SANITIZE, also build the fuzzers" OFF)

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

# Each folder may use only those before it; its CMakeLists.txt says which.
foreach(folder ir runtime passes isel regalloc emit verify viz random driver)
  add_subdirectory(${folder})
endforeach()

if(ROOTWALK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
