"""What a team needs beyond its runs: the activity log, webhooks, retraining and retention."""
