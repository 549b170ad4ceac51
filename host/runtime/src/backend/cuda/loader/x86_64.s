// `forward a, b` defines the hidden functions a and b. Each jumps through a slot of its own: an address,
// followed by its name. The address starts as that of `warpweft_first_call`.
.macro forward names:vararg
.irp name, \names
    .pushsection .data.\name, "aw"
    .p2align 3
.Lslot_\name:
    .quad warpweft_first_call
    .asciz "\name"
    .popsection
    .pushsection .text.\name, "ax"
    .globl \name
    .hidden \name
    .type \name, @function
\name:
    lea r11, [rip + .Lslot_\name]
    jmp qword ptr [r11]
    .popsection
.endr
.endm

// Asks where the function is, and goes there with the arguments as they came. None takes over two floats.
.pushsection .text.warpweft_first_call, "ax"
warpweft_first_call:
    push rdi; push rsi; push rdx; push rcx; push r8; push r9
    sub rsp, 24
    movq qword ptr [rsp], xmm0; movq qword ptr [rsp + 8], xmm1
    mov rdi, r11
    call {resolve}
    movq xmm0, qword ptr [rsp]; movq xmm1, qword ptr [rsp + 8]
    add rsp, 24
    pop r9; pop r8; pop rcx; pop rdx; pop rsi; pop rdi
    jmp rax
.popsection
