file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(test_support STATIC ${sources})
target_link_libraries(test_support PUBLIC rootwalk_ir GTest::gtest)
target_compile_definitions(test_support PRIVATE ROOTWALK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
