"""A table of answers, in any format that `inputs` reads."""
