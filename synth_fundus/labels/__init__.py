"""The labels of a sample: how each is computed, stored and shown."""
