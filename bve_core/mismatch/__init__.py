"""What a reasoning concludes, read blind to the answer."""
