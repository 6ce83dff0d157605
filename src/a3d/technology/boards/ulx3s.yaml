# Radiona ULX3S-85F, with a LiteX system whose RISC-V core is the host. No design has been run on the board.
format: 1
name: ulx3s
family: ecp5
part: LFE5U-85F
platform: radiona_ulx3s
resources:
  luts: 78000
  registers: 80500
  dsps: 152
  block_rams: 197
  source: >-
    The device's 83,640 LUTs and flip-flops, 156 DSP blocks and 208 block RAMs, less a3d's LiteX system as Yosys maps it:
    about 5,600 LUTs, 3,000 flip-flops, 4 DSP blocks and 11 block RAMs.
memory:
  bank: SDRAM
  megabytes: 32
  bus_bits: 64
  gb_s: 0.08
  latency_ns: 400
  source: 16 bits at 50 MHz, in the four cycles of five in which LiteDRAM's width converter passes a request. The latency is assumed.
link:
  launch_us: 10
  source: The memory is shared. The launch, a few register accesses and a cache flush, is assumed.
clock:
  mhz: 50
  source: That of the stock LiteX system.
