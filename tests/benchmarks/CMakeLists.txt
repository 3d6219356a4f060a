file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(rootwalk-benchmark ${sources})
target_link_libraries(rootwalk-benchmark PRIVATE rootwalk_driver)
add_dependencies(rootwalk-benchmark rootwalk)
target_compile_options(rootwalk-benchmark PRIVATE -O0)  # It only waits for other programs.
target_compile_definitions(rootwalk-benchmark PRIVATE
  ROOTWALK_TOOL="$<TARGET_FILE:rootwalk>" ROOTWALK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_target_properties(rootwalk-benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Nothing is timed here: this shows that both compilers take each workload, and the programs run.
add_test(NAME Benchmark.WorkloadsCompile COMMAND rootwalk-benchmark check)
