rootwalk_library(runtime)

# This archive is also linked into users' programs, so it is position-independent and optimized
# however the tool is built.
set_target_properties(rootwalk_runtime PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(rootwalk_runtime PRIVATE
  $<$<COMPILE_LANGUAGE:CXX>:-O2 -ffunction-sections -fdata-sections -fvisibility=hidden>)
