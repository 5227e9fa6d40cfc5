"""The lecture's maths, one idea to a module."""
