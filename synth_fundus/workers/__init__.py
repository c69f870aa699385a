"""Where work runs: threads, local processes or a cluster."""
