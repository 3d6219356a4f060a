rootwalk_tests(viz rootwalk_driver test_support)
add_dependencies(viz_tests rootwalk)
target_compile_definitions(viz_tests PRIVATE ROOTWALK_TOOL="$<TARGET_FILE:rootwalk>")
