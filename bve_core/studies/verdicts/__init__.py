"""The verdict study: a model reads a case and gives one of the corpus's labels."""
