/* The doors between compiled code and the runtime's threads. */
#include "runtime/stack/stub.inc"

        stub rootwalk_poll_slowly, rootwalk_on_safepoint
        stub rootwalk_before_fork, rootwalk_on_fork
        stub rw_suspend, rootwalk_on_suspend

/* The trampoline of a GC transition (foreign.cpp). It calls r11, with the arguments that it was
 * given. Its frame has a `Registers`, which the collector rewrites meanwhile. */
        begin rw_call_foreign
        .cfi_personality 0x1B, rootwalk_on_unwinding_foreign_call  /* Relative, in 32 bits. */
        call_with_registers rootwalk_on_foreign_call
        .cfi_remember_state
        test r10, r10  /* The handler's answer: the bytes of stack arguments, or -1. */
        js .Ljump

        .cfi_offset rbx, 8 * 3 - SIZE - 8
        .cfi_offset rbp, 8 * 6 - SIZE - 8
        .irp n, 12, 13, 14, 15
        .cfi_offset r\n, 8 * \n - SIZE - 8
        .endr
        mov rbp, rsp
        .cfi_def_cfa_register rbp
        jmp .Lcopy
.Lword: push [rbp + SIZE + r10]
        sub r10, 8
.Lcopy: test r10, r10
        jnz .Lword
        each_vector load_vector, rbp
        call r11
        .globl rootwalk_foreign_return
        .hidden rootwalk_foreign_return
rootwalk_foreign_return:
        mov rsp, rbp
        each_vector save_vector, rsp
        push rax  /* The saved arguments go on pinning until the thread has stepped in. */
        push rdx
        call rootwalk_on_foreign_return@PLT
        pop [rbp + 8 * 1]
        pop [rbp + 8 * 0]
        .cfi_def_cfa_register rsp
        each_register load
        each_vector load_vector, rsp
        add rsp, SIZE
        .cfi_def_cfa_offset 8
        .irp register, rbx, rbp, r12, r13, r14, r15
        .cfi_restore \register
        .endr
        ret

.Ljump: .cfi_restore_state
        each_vector load_vector, rsp
        add rsp, SIZE
        .cfi_def_cfa_offset 8
        jmp r11
        finish rw_call_foreign

/* rw_call_blocking(function, argument) is what the compiler makes of a transition. */
        begin rw_call_blocking
        push rax  /* Aligns the stack. */
        .cfi_adjust_cfa_offset 8
        mov r11, rdi
        mov rdi, rsi
        call rw_call_foreign@PLT
        .byte 0x0F, 0x1F, 0x80  /* The nop that describes the arguments: one, in a register. */
        .long 1
        pop rcx
        .cfi_adjust_cfa_offset -8
        ret
        finish rw_call_blocking

        .section .note.GNU-stack, "", @progbits
