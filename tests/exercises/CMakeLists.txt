rootwalk_tests(exercises rootwalk_driver test_support nlohmann_json::nlohmann_json)
add_dependencies(exercises_tests rootwalk)

# Tells the linter how the starting files are compiled. They have no bodies to use their parameters.
file(GLOB starting_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tutorials/exercises/*/start.cpp)
add_library(starting_files OBJECT EXCLUDE_FROM_ALL ${starting_files})
target_include_directories(starting_files PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(starting_files PRIVATE -Wall -Wextra -Wno-unused-parameter)
