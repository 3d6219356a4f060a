rootwalk_tests(ptx test_support)
add_dependencies(ptx_tests rootwalk)
