"""Op definitions and traits. What the ops mean is in `semantics`."""
