"""Networks in torch: their architectures, their checkpoints, and running them."""
