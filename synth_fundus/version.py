from importlib.metadata import version

__version__ = version("synth-fundus")

# Part of every sample's identity: any change of pixels raises it.
GENERATOR_VERSION = 3
# The last release of the package that made each earlier generator's pixels.
LAST_PACKAGE_OF_GENERATOR = {1: "0.1.0", 2: "0.2.0"}
