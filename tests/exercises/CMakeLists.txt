rootwalk_tests(exercises rootwalk_driver test_support nlohmann_json::nlohmann_json)
add_dependencies(exercises_tests rootwalk)
target_compile_definitions(exercises_tests PRIVATE ROOTWALK_TOOL="$<TARGET_FILE:rootwalk>")
