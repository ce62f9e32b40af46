"""This package holds the league's schema and all of its SQL, with one module for each topic.

The queries do not enforce the league's rules. To make several of them atomic, open a transaction.
"""
