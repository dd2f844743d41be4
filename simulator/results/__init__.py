"""What a run found: its statistics, its excerpts, and the files that hold them."""
