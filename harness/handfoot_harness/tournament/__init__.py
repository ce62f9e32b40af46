"""This package decides which games a run has, plays them, and resumes after an interruption."""
