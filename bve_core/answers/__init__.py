"""Finding the answer in a reply, and saying whether two answers are equal."""
