"""The real hub client, against a mirror on this machine."""

import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from support import run

COMMIT = "c0ffee" + "0" * 34


class Mirror(BaseHTTPRequestHandler):
    """Every file is `{}`, and every request needs a new connection."""

    def do_HEAD(self):
        self.send_response(200)
        for name, value in {"X-Repo-Commit": COMMIT, "ETag": '"1"', "Content-Length": 2}.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"{}")


def test_a_timeout_of_years_does_not_stop_a_download(tmp_path):
    code = "from spectralbio.esm.checkpoints import resolve; print(resolve('some/model').identity)"
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        env = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path),
            "HF_HUB_CACHE": str(tmp_path),
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_ETAG_TIMEOUT": "1500000000",
        }
        done = run(sys.executable, "-c", code, env=env)
        server.shutdown()
    assert done.stdout.strip() == f"some/model@{COMMIT}", done.stderr
