rootwalk_library(runtime)

# Elsewhere the only system under the runtime is the simulator: see system.h.
if(NOT ROOTWALK_CAN_RUN)
  get_target_property(sources rootwalk_runtime SOURCES)
  list(FILTER sources EXCLUDE REGEX "/linux/[^/]*$|\\.S$")
  set_property(TARGET rootwalk_runtime PROPERTY SOURCES ${sources})
endif()

# This archive is also linked into users' programs, perhaps by another compiler. So however the
# tool is built, it holds optimized, position-independent machine code.
set_target_properties(rootwalk_runtime PROPERTIES
  POSITION_INDEPENDENT_CODE ON INTERPROCEDURAL_OPTIMIZATION OFF)
target_compile_options(rootwalk_runtime PRIVATE
  $<$<COMPILE_LANGUAGE:CXX>:-O2 -fno-lto -ffunction-sections -fdata-sections -fvisibility=hidden>)

# rw_alloc reloads the top of its thread's buffer just after storing it. Some processors do that at
# no cost, but only if the address has no segment prefix.
if(ROOTWALK_CAN_RUN)
  set_source_files_properties(heap/heap.cpp PROPERTIES COMPILE_OPTIONS -mno-tls-direct-seg-refs)
endif()

# The root walk alone, for programs with a heap of their own. It is made of the same objects.
if(ROOTWALK_CAN_RUN)
  set(for_our_heap "/(abi|heap|start)/[^/]*$|/(bad_reference|host|mapper|start|throw)\\.[^/]*$")
  add_library(rootwalk_roots STATIC
    "$<FILTER:$<TARGET_OBJECTS:rootwalk_runtime>,EXCLUDE,${for_our_heap}>")
  add_dependencies(rootwalk_roots rootwalk_runtime)
  set_target_properties(rootwalk_roots PROPERTIES LINKER_LANGUAGE CXX)
endif()
