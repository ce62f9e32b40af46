"""This package applies the evaluator to positions, and to finished games to measure their luck."""
