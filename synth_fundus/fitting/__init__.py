"""From a few photographs, with or without vessel labels, to the settings that make more like them."""
