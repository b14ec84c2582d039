"""The built-in task: launch decisions on A/B tests."""
