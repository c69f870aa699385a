"""Results as terminal tables, Markdown and a self-contained web page."""
