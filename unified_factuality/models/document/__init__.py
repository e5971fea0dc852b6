"""Models that judge one event by a whole document."""
