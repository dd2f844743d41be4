"""Running a scenario: trials, the workers that do them, and the store that keeps their counts."""
