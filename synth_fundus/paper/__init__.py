"""The method of Magnusson et al. 2021: its growth, its appearance and its disc model."""
