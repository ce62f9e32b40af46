"""This package applies the evaluator to finished games, to measure their luck."""
