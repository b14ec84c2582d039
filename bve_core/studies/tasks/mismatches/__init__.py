"""Where do reasoning and verdict part?"""
