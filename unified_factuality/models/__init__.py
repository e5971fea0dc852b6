"""Systems that predict factuality."""
