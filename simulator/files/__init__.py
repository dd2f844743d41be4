"""Users' own files: the image format, and encoding, damaging and decoding it as a stream."""
