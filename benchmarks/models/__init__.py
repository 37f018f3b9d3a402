"""Whole models, beside transformers, torch.compile, ONNX Runtime, OpenVINO and llama.cpp."""
