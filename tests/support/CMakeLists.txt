# Taking these few of the driver's files spares a test from linking the whole compiler.
set(system ${PROJECT_SOURCE_DIR}/driver/system)
add_library(test_support STATIC
  support.cpp ${system}/files.cpp ${system}/process.cpp ${system}/supervise.cpp)
target_link_libraries(test_support PUBLIC rootwalk_ir GTest::gtest)
target_compile_definitions(test_support PRIVATE ROOTWALK_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  PUBLIC ROOTWALK_TOOL="$<TARGET_FILE:rootwalk>")
