rootwalk_tests(emit rootwalk_driver test_support)
add_dependencies(emit_tests rootwalk)
target_compile_definitions(emit_tests PRIVATE ROOTWALK_RUNTIME="$<TARGET_FILE:rootwalk_runtime>")
