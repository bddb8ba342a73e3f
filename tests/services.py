"""A loopback stand-in for UniProt's search and ClinVar's archive."""

import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

PAGE = 25


class Services(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.entries = []
        self.files = {}
        self.requests = []
        # Each is used up by one request: a status, a body to send with 200, or "drop".
        self.mishaps = []


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        server.requests.append((self.path, self.headers.get("Range")))
        known = url.path == "/uniprotkb/search" or url.path in server.files
        self.mishap = server.mishaps.pop(0) if server.mishaps and known else None
        if not known or isinstance(self.mishap, int):
            self.reply(self.mishap or 404, b"no")
        elif isinstance(self.mishap, bytes):
            self.reply(200, self.mishap)
        elif url.path in server.files:
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            content = server.files[url.path]
            self.reply(416 if start >= len(content) else 206 if start else 200, content[start:])
        else:
            self.search({key: value for key, (value,) in parse_qs(url.query).items()})

    def search(self, query):
        term = re.match(r"\((?:\w+:)?(.*?)\)", query["query"])
        hits = [
            entry
            for entry in self.server.entries
            if not term or re.search(rf'"{re.escape(term[1])}[".-]', json.dumps(entry))
            if "includeIsoform" in query or "-" not in entry["primaryAccession"]
        ]
        if not term:
            hits = [{key: hit[key] for key in ("primaryAccession", "genes")} for hit in hits]
        start, size = int(query.get("cursor", 0)), int(query.get("size", PAGE))
        headers = {"x-uniprot-release": "2026_02"}
        if hits[start + size :]:
            rest = urlencode(query | {"cursor": start + size, "fields": "a,b,c"}, safe=",")
            headers["Link"] = f'<{self.server.url}/uniprotkb/search?{rest}>; rel="next"'
        self.reply(200, json.dumps({"results": hits[start : start + size]}).encode(), headers)

    def reply(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if self.mishap == "drop" else body)
