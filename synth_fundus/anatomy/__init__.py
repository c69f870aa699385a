"""Settings and random streams in, an eye or a camera out. Every choice is made here, and no pixel.

Each setting and each stage has its own stream, so changing one leaves the others as they were.
"""
