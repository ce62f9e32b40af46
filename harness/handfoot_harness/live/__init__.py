"""Games in play, for watchers. Tables tell a `Hub` and never wait; watchers read a `Feed`."""
