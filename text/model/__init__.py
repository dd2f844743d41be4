"""The language model: its parts, its file, and how it is trained."""
