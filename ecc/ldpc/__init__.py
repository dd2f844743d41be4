"""A systematic LDPC code: its matrix, and the algorithms that decode it."""
