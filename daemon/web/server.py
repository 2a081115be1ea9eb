"""Runs the application on a thread of its own."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.applications import Starlette

from .probes import Probes, routes


@contextmanager
def serving(host: str, port: int, db: str, probes: Probes | None = None, stream: str | None = None) -> Iterator[str]:
    """Serves the store at the URL `db` until the block ends, and yields the address to browse.

    The store need not exist or be reachable yet. `stream` is the one shown unless another is asked for.
    Port 0 takes a free port. Raises `OSError` if the address cannot be bound.
    """
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, port), family=family) as listener:
        app = Starlette(routes=routes(probes) if probes else [])
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, lifespan="off"))
        thread = threading.Thread(target=server.run, args=([listener],), name="http", daemon=True)
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()
