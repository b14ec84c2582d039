"""Reads what an A/B reasoning recommends, and why a wrong answer is wrong."""
