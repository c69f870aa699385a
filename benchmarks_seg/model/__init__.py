"""The networks that ship with the package: applying them, saving what they find, and training them anew."""
