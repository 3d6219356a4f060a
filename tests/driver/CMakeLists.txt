rootwalk_tests(driver rootwalk_driver test_support nlohmann_json::nlohmann_json)
add_dependencies(driver_tests rootwalk)
target_compile_definitions(driver_tests PRIVATE ROOTWALK_RUNTIME="$<TARGET_FILE:rootwalk_runtime>")
