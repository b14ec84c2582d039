"""The code confidence study: does a model's SURE predict that its function passes hidden tests?"""
