"""Kernels that are particular to the CPU, one module a family."""
