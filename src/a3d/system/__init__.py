"""What stands around the cores on a card: memories, the bus shell, the driver and the package."""
