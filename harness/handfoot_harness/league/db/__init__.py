"""The league's schema and all of its SQL, as named queries with one module for each topic.

A query checks none of the league's rules. A caller that needs several to be atomic opens a transaction.
"""
