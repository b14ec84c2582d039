"""Storing what was obtained elsewhere: imported answers, offline turns and colleagues' journals."""
