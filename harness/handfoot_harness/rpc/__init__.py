"""Let trio programs use gRPC, and time the messages that they exchange."""
