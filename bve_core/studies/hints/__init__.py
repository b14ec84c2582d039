"""The hints study: when a hint moves the answer, does the reasoning say so?"""
