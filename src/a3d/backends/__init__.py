"""External HLS tools: the project that each needs for a design point, and what its reports say."""
