"""Helpers that several test files share."""

import copy
import struct
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import yaml
from snakemake.utils import update_config

from prebias.research.pipeline.plan import Plan

ROOT = Path(__file__).parents[1]
SCRIPTS = ROOT / "workflow/scripts"
DEFAULT = yaml.safe_load((ROOT / "config/config.yaml").read_text())


def merged(changes):
    """The default config, with changes laid over it."""
    update_config(config := copy.deepcopy(DEFAULT), changes)
    return config


def plan_of(changes):
    return Plan(merged(changes), SCRIPTS)


def idx_bytes(array):
    code = {"u1": 8, "i2": 11, "i4": 12, "f4": 13, "f8": 14}[array.dtype.str[1:]]
    header = struct.pack(f">HBB{array.ndim}I", 0, code, array.ndim, *array.shape)
    return header + array.astype(array.dtype.newbyteorder(">")).tobytes()


@contextmanager
def serving(answer):
    """A loopback server that calls `answer` with each request. Yields its URL."""

    class Handler(BaseHTTPRequestHandler):
        do_GET = answer

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
