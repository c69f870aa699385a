"""How fast the package is on this machine: `python -m synth_fundus.speed`."""
