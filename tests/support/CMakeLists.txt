add_library(test_support STATIC support.cpp)
target_link_libraries(test_support PUBLIC rootwalk_system GTest::gtest)
target_compile_definitions(test_support PRIVATE ROOTWALK_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  PUBLIC ROOTWALK_TOOL="$<TARGET_FILE:rootwalk>")
