"""ECP5 boards: the accelerator inside a LiteX system with a RISC-V host, down to a bitstream."""
