"""Hold the code that is generated from protos/, and convert its messages to and from the engine's types.

The bot kit and the harness share this package. It is not public Python, and may change in any release.
"""
