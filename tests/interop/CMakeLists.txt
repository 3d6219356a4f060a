rootwalk_tests(interop test_support)
add_dependencies(interop_tests rootwalk rootwalk_runtime)
target_compile_definitions(interop_tests PRIVATE
  ROOTWALK_RUNTIME="$<TARGET_FILE:rootwalk_runtime>")
