"""Blind Verdict Evals."""
