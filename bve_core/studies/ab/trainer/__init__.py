"""The reader tries the cases, and is scored beside the models."""
