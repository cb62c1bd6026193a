"""Finding and ranking the shapes in a CAD drawing."""
