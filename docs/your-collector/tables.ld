/* Give this file to the linker as one more input. */
stack_maps_begin = ADDR(.llvm_stackmaps);
stack_maps_end = ADDR(.llvm_stackmaps) + SIZEOF(.llvm_stackmaps);
