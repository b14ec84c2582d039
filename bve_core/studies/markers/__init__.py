"""The instruction markers study: claims about following instructions, made checkable."""
