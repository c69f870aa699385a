"""Scores of answers against labels. Nothing here needs a network."""
