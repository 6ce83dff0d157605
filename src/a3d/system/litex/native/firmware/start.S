// Where the boot ROM starts the program.
  .option arch, +zicsr
  .section .text.start, "ax"
  .globl _start
_start:
  la sp, __stack
  la tp, __thread_locals
  la t0, trap
  csrw mtvec, t0

  la t0, __zeros_start
  la t1, __zeros_end
1:
  sw zero, 0(t0)
  addi t0, t0, 4
  bltu t0, t1, 1b
  j a3d_start

trap:
  la sp, __stack
  csrr a0, mcause
  csrr a1, mepc
  j a3d_trap
