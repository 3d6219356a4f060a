rootwalk_tests(interop test_support)
add_dependencies(interop_tests rootwalk rootwalk_runtime rootwalk_roots)
target_compile_definitions(interop_tests PRIVATE
  ROOTWALK_RUNTIME="$<TARGET_FILE:rootwalk_runtime>"
  ROOTWALK_ROOTS="$<TARGET_FILE:rootwalk_roots>")
