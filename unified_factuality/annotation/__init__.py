"""Raw text in, events and their factuality out."""
