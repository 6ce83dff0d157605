"""The source hook: how a build with any compiler, for any processor, reaches the driver."""
