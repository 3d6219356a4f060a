rootwalk_tests(viz rootwalk_driver test_support)
add_dependencies(viz_tests rootwalk)
