"""The `raw` level: counts and sums by day and segment, from which the deciding figure must be worked out."""
