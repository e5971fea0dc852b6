"""Models that find events and score them within a sentence."""
