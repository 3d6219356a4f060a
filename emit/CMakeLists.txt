rootwalk_library(emit rootwalk_ir)
target_link_libraries(rootwalk_emit PRIVATE asmjit::asmjit)
