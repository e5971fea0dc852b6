"""Documents in the formats that other programs read. Each has a reader of the same name."""
