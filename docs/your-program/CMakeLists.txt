cmake_minimum_required(VERSION 3.25)
project(tree C)
find_package(rootwalk REQUIRED)

set(includes $<TARGET_PROPERTY:rootwalk::runtime,INTERFACE_INCLUDE_DIRECTORIES>)
add_custom_command(OUTPUT tree.o DEPENDS tree.c VERBATIM
  COMMAND clang -O0 -S -emit-llvm -I ${includes} ${CMAKE_CURRENT_SOURCE_DIR}/tree.c -o tree.ll
  COMMAND rootwalk::rootwalk build -c --gc=statepoint-example tree.ll -o tree.o)

add_executable(tree tree.o)  # And any files of ordinary C.
set_target_properties(tree PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(tree PRIVATE rootwalk::runtime)
