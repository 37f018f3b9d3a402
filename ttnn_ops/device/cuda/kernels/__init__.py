"""Kernels by family. Importing a module attaches its kernels to their ops."""
