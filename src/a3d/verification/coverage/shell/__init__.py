"""Coverage of the bus shell around one design, on a simulated card behind the real driver."""
