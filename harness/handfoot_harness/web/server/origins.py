"""This module tells a request from one of our own pages from one that another site made a browser send."""

from starlette.requests import Request


def is_from_another_site(request: Request) -> bool:
    """Return whether a browser says that a page of another site sent the request.

    The origin's scheme is not compared, because a proxy may add TLS without telling us.
    """
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")
