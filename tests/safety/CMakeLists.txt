rootwalk_tests(safety rootwalk_passes test_support nlohmann_json::nlohmann_json)
add_dependencies(safety_tests rootwalk)
find_file(ROOTWALK_LLVM_LIBRARY_TABLE llvm/Analysis/TargetLibraryInfo.td
  PATHS /usr/include/llvm-22 /usr/lib/llvm-22/include REQUIRED)
target_compile_definitions(safety_tests PRIVATE LLVM_LIBRARY_TABLE="${ROOTWALK_LLVM_LIBRARY_TABLE}")
