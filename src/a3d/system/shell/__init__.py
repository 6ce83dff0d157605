"""The Verilog around the cores: AXI4-Lite registers, AXI4 DMA, RAMs, caches and a watchdog."""
