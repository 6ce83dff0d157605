"""The application at its best on this processor: the time to beat, and the host's part."""
