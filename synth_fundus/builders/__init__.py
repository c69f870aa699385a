"""Samples in bulk: the `datasets` builder, folders of files and contact sheets."""
