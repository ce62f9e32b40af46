"""The gRPC protocol: the code generated from protos/, and its conversion to and from the engine's types.

The bot kit and the harness share this package. It is not public Python, and may change in any release.
"""
