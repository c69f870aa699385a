"""Samples in bulk: the `datasets` builder, exports, releases and contact sheets."""
