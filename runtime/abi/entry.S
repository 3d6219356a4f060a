/* The doors between compiled code and our heap, exceptions and deoptimization. */
#include "runtime/stack/stub.inc"

        stub rootwalk_alloc_slowly, rootwalk_on_alloc
        stub rw_collect, rootwalk_on_collect
        stub rw_throw, rootwalk_on_throw
        stub rw_print_deopt_state, rootwalk_on_print_deopt_state

/* This one doesn't return: its handler also chooses the stack pointer and where to go on. */
        begin __llvm_deoptimize
        call_with_registers rootwalk_on_deoptimize
        mov r11, [rsp + RETURN_ADDRESS]
        mov rsp, [rsp + RSP]
        .cfi_def_cfa_offset 8
        jmp r11
        finish __llvm_deoptimize

/* rootwalk_call_program(argc, argv, environment, procedure). Its unwind table says that it has no
 * caller, which keeps stack walks and exceptions out of the host's frames. */
        begin rootwalk_call_program
        .cfi_undefined rip
        push rax  /* Aligns the stack. */
        .cfi_adjust_cfa_offset 8
        mov [rip + rootwalk_stack_base], rsp
        call rcx
        pop rcx
        .cfi_adjust_cfa_offset -8
        ret
        finish rootwalk_call_program

        .section .note.GNU-stack, "", @progbits
