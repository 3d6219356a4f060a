# LLVM compiles the programs, so that the runtime is tested apart from our compiler.
find_program(ROOTWALK_OPT opt-22 REQUIRED)
find_program(ROOTWALK_LLC llc-22 REQUIRED)
file(GLOB programs CONFIGURE_DEPENDS programs/*.ll)
set(prelude ${CMAKE_CURRENT_SOURCE_DIR}/runner/prelude.ll)

# runtime_runner(NAME LLC_FLAG...) links all the programs into the executable runtime_NAME.
function(runtime_runner name)
  foreach(program ${programs})
    cmake_path(GET program STEM stem)
    set(out ${CMAKE_CURRENT_BINARY_DIR}/${stem}.${name})
    add_custom_command(OUTPUT ${out}.o DEPENDS ${program} ${prelude} VERBATIM
      COMMAND ${CMAKE_COMMAND} -E cat ${prelude} ${program} > ${out}.ll
      # By default LLVM recomputes simple derived pointers, and the collector never sees them.
      COMMAND ${ROOTWALK_OPT} -passes=rewrite-statepoints-for-gc -spp-rematerialization-threshold=0
              ${out}.ll -o ${out}.bc
      COMMAND ${ROOTWALK_LLC} -O2 -relocation-model=pic -filetype=obj -disable-cgp-gc-opts ${ARGN}
              ${out}.bc -o ${out}.o
      # LLVM's section is read-only, though it needs relocating.
      COMMAND ${CMAKE_OBJCOPY} --set-section-flags .llvm_stackmaps=alloc,load,data ${out}.o)
    list(APPEND objects ${out}.o)
  endforeach()
  add_executable(runtime_${name} runner/runner.cpp runner/realigned.S ${objects})
  target_link_libraries(runtime_${name} PRIVATE rootwalk_runtime ${CMAKE_DL_LIBS})
  set_target_properties(runtime_${name} PROPERTIES ENABLE_EXPORTS ON)
endfunction()

runtime_runner(slots)
runtime_runner(registers -max-registers-for-gc-values=4 -fixup-allow-gcptr-in-csr
               -use-registers-for-gc-values-in-landing-pad)

add_library(runtime_module MODULE ${CMAKE_CURRENT_BINARY_DIR}/hosted.slots.o)
set_target_properties(runtime_module PROPERTIES LINKER_LANGUAGE CXX)
add_dependencies(runtime_module runtime_slots)

rootwalk_tests(runtime rootwalk_runtime test_support ${CMAKE_DL_LIBS})
set_target_properties(runtime_tests PROPERTIES ENABLE_EXPORTS ON)
add_dependencies(runtime_tests runtime_slots runtime_registers runtime_module)
target_compile_definitions(runtime_tests PRIVATE
  BUILD_FOLDER="${CMAKE_CURRENT_BINARY_DIR}" MODULE_FILE="$<TARGET_FILE:runtime_module>")
