"""Photographs and their labels: finding, reading, checking and fetching them."""
