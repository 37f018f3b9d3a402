"""Every op's rule, one module a family."""
