add_library(random_oracle STATIC oracle/runtime.cpp)
set_target_properties(random_oracle PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_executable(rootwalk-random main.cpp)
target_link_libraries(rootwalk-random PRIVATE rootwalk_course)
add_dependencies(rootwalk-random rootwalk random_oracle)
target_compile_definitions(rootwalk-random PRIVATE
  ROOTWALK_TOOL="$<TARGET_FILE:rootwalk>" ROOTWALK_ORACLE="$<TARGET_FILE:random_oracle>")
set_target_properties(rootwalk-random PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

foreach(first 0 100 200 300)
  add_test(NAME Random.ProgramsFrom${first} COMMAND rootwalk-random check ${first} 100)
endforeach()

# The comparison must be able to fail, and to shrink what fails, without the help of --verify.
add_test(NAME Random.FindsAndShrinksAPlantedBug
  COMMAND rootwalk-random check 3 1 planted --sabotage=drop-root)
set_tests_properties(Random.FindsAndShrinksAPlantedBug PROPERTIES
  PASS_REGULAR_EXPRESSION "FAILED, in [0-9]?[0-9] lines: .*stale")

# The programs must store young objects into old ones.
add_test(NAME Random.NeedTheirBarriers
  COMMAND rootwalk-random check 1 10 planted --sabotage=skip-barrier)
set_tests_properties(Random.NeedTheirBarriers PROPERTIES
  PASS_REGULAR_EXPRESSION "FAILED, in [0-9]+ lines: .*exit status [3-7]")
