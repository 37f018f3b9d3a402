"""Each op's grids, one module a family."""
