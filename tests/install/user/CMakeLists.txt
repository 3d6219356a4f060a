# A user's project, in C alone. PROGRAM is a file of IR that defines main.
cmake_minimum_required(VERSION 3.25)
project(user C)
find_package(rootwalk 0.1 REQUIRED)

add_custom_command(OUTPUT program.o COMMAND rootwalk::rootwalk build -c ${PROGRAM} -o program.o VERBATIM)
add_executable(program greeting.c program.o)
target_link_libraries(program PRIVATE rootwalk::runtime)

# The same with a heap of its own.
cmake_path(REPLACE_FILENAME PROGRAM your-collector OUTPUT_VARIABLE own)
add_custom_command(OUTPUT adders.o COMMAND rootwalk::rootwalk build -c ${own}/adders.ll -o adders.o VERBATIM)
add_executable(adders ${own}/collector.c adders.o)
target_link_libraries(adders PRIVATE rootwalk::roots)
