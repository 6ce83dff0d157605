# AMD Alveo U55C. No design has been run on the card.
format: 1
name: u55c
family: xcup
part: xcu55c-fsvh2892-2L-e
platform: xilinx_u55c_gen3x16_xdma_3_202210_1
resources:
  luts: 1146000
  registers: 2292000
  dsps: 8376
  block_rams: 1776
  ultra_rams: 960
  source: What AMD's shell leaves, from its tables as public repositories quote them.
memory:
  bank: HBM[0:7]
  megabytes: 4096
  bus_bits: 512
  gb_s: 12.1
  latency_ns: 250
  source: Eight HBM channels behind one port, at one channel's rate in logs of `xrt-smi validate`. The latency is assumed.
link:
  in_gb_s: 11
  out_gb_s: 11
  launch_us: 50
  transfer_us: 10
  source: >-
    Logs of `xrt-smi validate` with 16 MB buffers; Xilinx/XRT issue 8687 reports 50 to 100 µs for a launch. The cost of a
    transfer is assumed.
clock:
  mhz: 200
  source: Assumed, as for the U250.
