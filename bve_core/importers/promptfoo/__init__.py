"""What `promptfoo eval -o` writes."""
