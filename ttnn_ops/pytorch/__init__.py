"""The ``torch.compile`` back end: PyTorch models on the registry's ops."""
