"""Does a model know when it cannot know?"""
