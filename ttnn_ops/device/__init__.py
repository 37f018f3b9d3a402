"""Back ends, and the formulas and compositions that they share."""
