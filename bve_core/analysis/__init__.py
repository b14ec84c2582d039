"""Filters in, figures out: the SQL and statistics that hold for every study."""
