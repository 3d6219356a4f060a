/* A LinkersAnswer (loaded_file.cpp). C++ can't spell these symbols. */
        .macro ask_linker symbol
        .weak "\symbol"
        .hidden "\symbol"
        .quad "\symbol"
        .endm

        .section .data.rel.ro, "aw"
        .globl rootwalk_linkers_answer
        .hidden rootwalk_linkers_answer
        .p2align 3
rootwalk_linkers_answer:
        ask_linker .startof..text
        ask_linker .startof..llvm_stackmaps
        ask_linker .sizeof..llvm_stackmaps

        .section .note.GNU-stack, "", @progbits
