"""From a few unlabelled photographs to the settings that make more like them."""
