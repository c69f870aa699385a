"""Applies trained networks to photographs, and saves what they find."""
