"""Something for the demo's process pane to show and stop. It runs as a script, until its standard input closes."""

import sys
from http.server import SimpleHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Thread

if __name__ == "__main__":
    Thread(target=ThreadingTCPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler).serve_forever, daemon=True).start()
    sys.stdin.read()
