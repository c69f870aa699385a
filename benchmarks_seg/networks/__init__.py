"""Networks: their architectures and checkpoints in torch, their ONNX files, and running either."""
