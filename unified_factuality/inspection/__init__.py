"""Looking at data before trusting it."""
