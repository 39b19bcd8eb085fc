"""A web server on loopback that serves one image, well or badly, by the path that is asked for."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, content = self.server, self.server.content
        half = len(content) // 2
        server.requests.append(self.path)
        if self.path == "/redirect":
            self.begin(302, Location="/image")
        elif self.path == "/busy-once" and server.requests.count(self.path) == 1:
            self.send_error(503)
        elif self.path == "/unsized":
            self.begin(200)
            self.send(content)
        elif self.path in ("/image", "/busy-once", "/cut", "/stalled"):
            self.begin(200, **{"Content-Length": len(content)})
            self.send(content[:half])
            if self.path == "/stalled":
                server.resumed.wait()
            if self.path != "/cut":
                self.send(content[half:])
        else:
            self.send_error(404)

    def begin(self, status, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def send(self, data):
        with contextlib.suppress(ConnectionError):
            self.wfile.write(data)

    def log_message(self, *_):
        pass


class ImageServer(ThreadingHTTPServer):
    """Serves `content` at these paths:

    /image      with no trouble
    /redirect   through a redirect to /image
    /unsized    with no Content-Length
    /busy-once  after answering the first request with 503
    /cut        only its first half
    /stalled    its first half, and the rest after resume()
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.content = b""
        self.requests = []
        self.resumed = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def url(self, path):
        return f"http://127.0.0.1:{self.server_port}{path}"

    def resume(self):
        self.resumed.set()

    def __exit__(self, *_):
        self.resume()
        self.shutdown()
        self.server_close()
