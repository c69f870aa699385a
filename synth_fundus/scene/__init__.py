"""What an eye and a camera are, before there are pixels.

Their parts are named tuples, because kernels can read those, and the annotations hold each value's limits.
A `key` seeds the textures of its owner, which `keys.py` lists.
"""
