"""Journals are the record; the database is folded from them."""
