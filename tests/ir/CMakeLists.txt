rootwalk_tests(ir rootwalk_ir test_support)
