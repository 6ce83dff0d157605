# AMD Alveo U250. No design has been run on the card.
format: 1
name: u250
family: xcup
part: xcu250-figd2104-2L-e
platform: xilinx_u250_gen3x16_xdma_4_1_202210_1
resources:
  luts: 1380000
  registers: 2814000
  dsps: 11508
  block_rams: 2000
  ultra_rams: 1280
  source: What AMD's shell leaves in the four dies, from ThunderGP's device header.
memory:
  bank: DDR[0]
  megabytes: 16384
  bus_bits: 512
  gb_s: 17.0
  latency_ns: 250
  source: One of four DDR4 banks. The rate is from logs of `xrt-smi validate`; the latency is assumed.
link:
  in_gb_s: 9
  out_gb_s: 12
  launch_us: 50
  transfer_us: 10
  source: >-
    Logs of `xrt-smi validate` with 16 MB buffers show 9 and 13 GB/s, and Xilinx/XRT issue 8687 reports 50 to 100 µs for
    a launch. The lower rate out and the cost of a transfer are assumed.
clock:
  mhz: 200
  source: Assumed. AutoBridge's 43 designs averaged 147 MHz in the stock flow, and 297 with pipelined links between dies.
