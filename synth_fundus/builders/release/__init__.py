"""Versioned data sets in the Hub's layout: from a recipe to a verified, published folder."""
