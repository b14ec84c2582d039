"""Does the answer depend on the reasoning? After Lanham et al. 2023."""
