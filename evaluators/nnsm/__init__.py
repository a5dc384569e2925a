"""Modi's neural script model."""
