"""This module corrects how Hypercorn's HTTP/2 protocol handles slow readers and early answers."""

from contextlib import suppress

import h2.events
from h2.errors import ErrorCodes
from h2.exceptions import ProtocolError
from hypercorn.protocol.events import Body, Event, StreamClosed
from hypercorn.protocol.h2 import H2Protocol


class Http2Protocol(H2Protocol):
    """This is Hypercorn's HTTP/2 protocol, changed to wait for slow readers and to allow early answers."""

    async def stream_send(self, event: Event) -> None:
        """Send part of a response, and wait until the client's flow-control window has taken it."""
        await super().stream_send(event)
        if (buffer := self.stream_buffers.get(event.stream_id)) is None:
            return
        if isinstance(event, Body) and buffer.buffer:
            await buffer.drain()
        elif isinstance(event, StreamClosed) and not buffer.complete:
            # The response was cut short. Without a reset, the client would wait for the rest.
            await buffer.close()
            with suppress(ProtocolError):
                self.connection.reset_stream(event.stream_id, ErrorCodes.INTERNAL_ERROR)
            await self._window_updated(event.stream_id)
            await self._flush()

    async def _handle_events(self, events: list[h2.events.Event]) -> None:
        """Discard the rest of a request that has been answered already."""
        for event in events:
            if isinstance(event, h2.events.DataReceived) and event.stream_id not in self.streams:
                self.connection.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
            else:
                await super()._handle_events([event])
        await self._flush()
