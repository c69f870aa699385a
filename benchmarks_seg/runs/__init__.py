"""What the commands do: runs, series of runs, scoring a folder, and making the shipped weights."""
