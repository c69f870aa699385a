"""A release's data-set card: its text, gallery, statistics and benchmark figures."""
