"""Networks, the patches they learn from, and the training loop."""
