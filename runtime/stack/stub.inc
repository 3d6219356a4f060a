/* The macros that make a door between compiled code and the runtime.
 *
 * C++ can't see its caller's registers, and a stack map may name any of them. So each function that
 * reads its caller's record is a *stub*, which saves every register in a `Registers` (walk.h),
 * hands that to a C++ function, and loads the registers back. */

#define RSP (7 * 8)
#define RETURN_ADDRESS (16 * 8)
#define VECTORS (17 * 8)
#define SIZE (VECTORS + 16 * 16)

        .intel_syntax noprefix
        .text

        .macro begin name
        .weak \name  /* A program may bring its own. */
        .type \name, @function
        .p2align 4
\name:  .cfi_startproc
        .endm

        .macro finish name
        .cfi_endproc
        .size \name, . - \name
        .endm

        .macro save register, number
        mov [rsp + 8 * \number], \register
        .endm

        .macro load register, number
        mov \register, [rsp + 8 * \number]
        .endm

        /* All but rsp, with their DWARF numbers. */
        .macro each_register action
        \action rax, 0
        \action rdx, 1
        \action rcx, 2
        \action rbx, 3
        \action rsi, 4
        \action rdi, 5
        \action rbp, 6
        .irp n, 8, 9, 10, 11, 12, 13, 14, 15
        \action r\n, \n
        .endr
        .endm

        .macro save_vector frame, number
        movups [\frame + VECTORS + 16 * \number], xmm\number
        .endm

        .macro load_vector frame, number
        movups xmm\number, [\frame + VECTORS + 16 * \number]
        .endm

        .macro each_vector action, frame
        .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        \action \frame, \n
        .endr
        .endm

        .macro call_with_registers handler
        sub rsp, SIZE
        .cfi_adjust_cfa_offset SIZE
        each_register save
        each_vector save_vector, rsp
        lea rax, [rsp + SIZE + 8]
        mov [rsp + RSP], rax
        mov rax, [rsp + SIZE]
        mov [rsp + RETURN_ADDRESS], rax
        mov rdi, rsp
        call \handler@PLT
        each_register load
        .endm

        .macro stub name, handler
        begin \name
        call_with_registers \handler
        add rsp, SIZE
        .cfi_adjust_cfa_offset -SIZE
        ret
        finish \name
        .endm
