"""AMD's boards: the Vitis project that a package holds, and the Vivado reports that come back."""
