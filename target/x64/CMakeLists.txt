# The description of the machine, which the allocator, the root checker and the pictures read:
# registers.h, instructions.h and frame.h, and the printer with the expansion that it prints.
set(description assembly.cpp printer.cpp)
add_library(rootwalk_x64_description STATIC ${description})
target_link_libraries(rootwalk_x64_description PUBLIC rootwalk_ir)

# The rest: selection and encoding.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources ${description})
add_library(rootwalk_x64 STATIC ${sources})
target_link_libraries(rootwalk_x64
  PUBLIC rootwalk_x64_description rootwalk_isel rootwalk_emit PRIVATE asmjit::asmjit)
rootwalk_compile_together(x64_description)
rootwalk_compile_together(x64)

# Unoptimized, the simulator would be too slow to debug a program with.
set_source_files_properties(simulator/meanings.cpp simulator/processor.cpp simulator/memory.cpp
  PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
