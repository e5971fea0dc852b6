"""Jobs, predictions, scores and the leaderboard."""
