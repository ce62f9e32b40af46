"""This package is the client with which a member submits bots and reads standings and logs."""
