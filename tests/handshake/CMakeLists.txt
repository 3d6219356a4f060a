# The handshake alone, under ThreadSanitizer, which can't be combined with the other sanitizers.
if(ROOTWALK_SANITIZE)
  return()
endif()

add_executable(handshake_tests handshake_test.cpp
  ${PROJECT_SOURCE_DIR}/runtime/threads/handshake.cpp
  ${PROJECT_SOURCE_DIR}/runtime/steps/stop_thread.cpp)
target_include_directories(handshake_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(handshake_tests PRIVATE GTest::gtest_main)
target_compile_options(handshake_tests PRIVATE -fsanitize=thread -g -Wall -Wextra)
target_link_options(handshake_tests PRIVATE -fsanitize=thread)

# Debian 12's sanitizer can't start where a newer kernel spreads addresses widely.
add_test(NAME Handshake.HasNoRace COMMAND setarch -R $<TARGET_FILE:handshake_tests>)
set_tests_properties(Handshake.HasNoRace PROPERTIES LABELS handshake)

# The test must be able to fail.
add_test(NAME Handshake.IsMissedWhenLeftOut COMMAND setarch -R $<TARGET_FILE:handshake_tests>
  --gtest_also_run_disabled_tests --gtest_filter=*WithoutStopping)
set_tests_properties(Handshake.IsMissedWhenLeftOut PROPERTIES
  LABELS handshake PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race")
