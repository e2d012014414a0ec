"""What a leaderboard holds: its entries, published results beside them, and its exports."""
