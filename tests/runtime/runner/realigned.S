/* call_realigned(function) calls it from a frame like those GCC realigns: the frame's end is stored
 * in the frame, and the unwind table finds everything by expressions. */
        .intel_syntax noprefix
        .text
        .globl call_realigned
        .type call_realigned, @function
call_realigned:
        .cfi_startproc
        lea r10, [rsp + 8]
        .cfi_def_cfa r10, 0
        and rsp, -64
        push qword ptr [r10 - 8]
        push rbp
        mov rbp, rsp
        .cfi_escape 0x10, 6, 2, 0x76, 0         /* rbp is at rbp + 0. */
        push r10
        .cfi_escape 0x0f, 3, 0x76, 0x78, 0x06   /* The frame's end is at rbp - 8. */
        push rbx
        .cfi_escape 0x10, 3, 2, 0x76, 0x70      /* rbx is at rbp - 16. */
        mov rbx, -1
        call rdi
        pop rbx
        pop r10
        pop rbp
        lea rsp, [r10 - 8]
        ret
        .cfi_endproc
        .size call_realigned, . - call_realigned

        .section .note.GNU-stack, "", @progbits
