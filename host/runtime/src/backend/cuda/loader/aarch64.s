// As x86_64.s.
.macro forward names:vararg
.irp name, \names
    .pushsection .data.\name, "aw"
    .p2align 3
.Lslot_\name:
    .quad warpweft_first_call
    .asciz "\name"
    .popsection
    .pushsection .text.\name, "ax"
    .p2align 2
    .globl \name
    .hidden \name
    .type \name, %function
\name:
    adrp x16, .Lslot_\name
    add x16, x16, :lo12:.Lslot_\name
    ldr x17, [x16]
    br x17
    .popsection
.endr
.endm

.pushsection .text.warpweft_first_call, "ax"
.p2align 2
warpweft_first_call:
    stp x29, x30, [sp, #-96]!
    stp x0, x1, [sp, #16]; stp x2, x3, [sp, #32]; stp x4, x5, [sp, #48]; stp x6, x7, [sp, #64]
    stp d0, d1, [sp, #80]
    mov x0, x16
    bl {resolve}
    mov x17, x0
    ldp d0, d1, [sp, #80]
    ldp x0, x1, [sp, #16]; ldp x2, x3, [sp, #32]; ldp x4, x5, [sp, #48]; ldp x6, x7, [sp, #64]
    ldp x29, x30, [sp], #96
    br x17
.popsection
