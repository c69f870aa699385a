from importlib.metadata import version

__version__ = version("synth-fundus")

# Part of every sample's identity: any change of pixels raises it.
GENERATOR_VERSION = 1
