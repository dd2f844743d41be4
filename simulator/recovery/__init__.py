"""Getting a sector back: any decoder layered with any code, and the checks that verify the result."""
