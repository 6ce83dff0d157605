# AMD Kria KV260, whose Arm cores are the host. No design has been run on the board.
format: 1
name: kv260
family: xcup
part: xck26-sfvc784-2LV-c
platform: kv260_base
resources:
  luts: 117120
  registers: 234240
  dsps: 1248
  block_rams: 144
  ultra_rams: 64
  source: The whole device, from AMD's tables as public repositories quote them.
memory:
  bank: HP0
  megabytes: 512
  bus_bits: 128
  gb_s: 16.3
  latency_ns: 250
  source: >-
    arXiv 2502.10659 reaches 85% of 19.2 GB/s; one port of 128 bits carries less. The latency is assumed, and so is the
    contiguous memory that Linux sets aside.
link:
  launch_us: 50
  source: The memory is shared. The launch is assumed to cost what it does on an Alveo card.
clock:
  mhz: 200
  source: Assumed.
