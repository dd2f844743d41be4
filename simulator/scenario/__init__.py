"""Scenario files: their keys, how they are read, and how lists of numbers become points."""
