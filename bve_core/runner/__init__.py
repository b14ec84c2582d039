"""Planning runs, playing their trials, and recording every call."""
