"""gRPC for trio programs: the bridge to its asyncio thread, and the clock that times messages."""
