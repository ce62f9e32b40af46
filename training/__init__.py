"""The program that trains the evaluator's networks. docs/evaluator.md describes it."""
