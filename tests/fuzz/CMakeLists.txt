# Without libFuzzer the targets are still compiled, so that they can't rot.
add_library(fuzz_targets OBJECT compiler.cpp elf_reader.cpp text_mutator.cpp)
target_link_libraries(fuzz_targets PRIVATE rootwalk_driver)
if(NOT ROOTWALK_SANITIZE)
  return()
endif()

# The runtime's archive goes into users' programs, so it has no sanitizers. Its readers do here.
file(GLOB readers ${PROJECT_SOURCE_DIR}/runtime/format/*.cpp)
add_executable(fuzz-elf elf_reader.cpp ${readers}
  ${PROJECT_SOURCE_DIR}/runtime/steps/decode_stack_map.cpp)
add_executable(fuzz-compiler compiler.cpp text_mutator.cpp)
foreach(fuzzer fuzz-compiler fuzz-elf)
  target_link_libraries(${fuzzer} PRIVATE rootwalk_driver)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  set_target_properties(${fuzzer} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()
