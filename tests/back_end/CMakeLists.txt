rootwalk_tests(back_end test_support rootwalk_runtime)
add_dependencies(back_end_tests rootwalk)
target_compile_definitions(back_end_tests PRIVATE ROOTWALK_TOOL="$<TARGET_FILE:rootwalk>")
