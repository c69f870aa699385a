"""What to draw from: `Config`, presets, config files and their command-line options."""
