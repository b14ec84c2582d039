"""What lm-evaluation-harness writes with --log_samples."""
