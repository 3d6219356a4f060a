cmake_minimum_required(VERSION 3.25)
project(rootwalk VERSION 0.1.0 LANGUAGES CXX ASM)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/Dependencies.cmake)
include(cmake/Library.cmake)

# Each folder may use only those before it; its CMakeLists.txt says which.
foreach(folder ir runtime passes isel regalloc emit verify viz driver)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

option(ROOTWALK_TESTS "Build the tests" ON)
if(ROOTWALK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
