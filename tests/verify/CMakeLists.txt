rootwalk_tests(verify rootwalk_driver test_support)
add_dependencies(verify_tests rootwalk)
target_compile_definitions(verify_tests PRIVATE ROOTWALK_TOOL="$<TARGET_FILE:rootwalk>")
