# Radiona ULX3S-85F, with a LiteX system whose RISC-V core is the host. No design has been run on the board.
format: 1
name: ulx3s
family: ecp5
part: LFE5U-85F
platform: radiona_ulx3s
resources:
  luts: 77728
  registers: 80000
  dsps: 152
  block_rams: 165
  source: >-
    The device's 83,640 LUTs and flip-flops, 156 DSP blocks and 208 block RAMs, less the stock LiteX system's 5,912 LUTs
    and 43 block RAMs, and an allowance for its flip-flops and multiplier.
memory:
  bank: SDRAM
  megabytes: 32
  bus_bits: 64
  gb_s: 0.1
  latency_ns: 400
  source: The peak rate of 16 bits at 50 MHz. The latency is assumed.
link:
  launch_us: 10
  source: The memory is shared. The launch, a few register accesses and a cache flush, is assumed.
clock:
  mhz: 50
  source: That of the stock LiteX system.
