"""Ways to look at a store: datasets, frames and pools."""
