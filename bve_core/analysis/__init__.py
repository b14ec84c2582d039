"""Filters in, figures out. All SQL and all statistics of the app live here."""
