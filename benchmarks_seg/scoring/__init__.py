"""Scores of vessel probabilities against labels. Nothing here needs a model."""
