"""A task of the user's own: a table of cases, and a TOML file that says what to ask."""
