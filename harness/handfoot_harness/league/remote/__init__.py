"""Play the bots that run on their owners' machines.

An owner sees all that its seats see, so each deal is used once.
"""
