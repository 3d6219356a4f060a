cmake_minimum_required(VERSION 3.25)
project(tree C)
find_package(rootwalk REQUIRED)

add_custom_command(OUTPUT tree.o DEPENDS tree.c VERBATIM
  COMMAND rootwalk::rootwalk build -c ${CMAKE_CURRENT_SOURCE_DIR}/tree.c -o tree.o)

add_executable(tree tree.o)  # And any files of ordinary C.
set_target_properties(tree PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(tree PRIVATE rootwalk::runtime)
