"""Prometheus, Alertmanager and a receiver for its notifications."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlencode

from .process import Server, http_get, program


class Prometheus(Server):
    """Scrapes `targets` (host:port) as the job `topicd` and evaluates `rules` (files), both every second."""

    def __init__(self, targets, rules=(), alertmanager=None):
        self._program = program("prometheus", install="apt-get install prometheus, or brew install prometheus")
        super().__init__()
        config = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "scrape_configs": [{"job_name": "topicd", "static_configs": [{"targets": list(targets)}]}],
            "rule_files": [str(path) for path in rules],
        }
        if alertmanager:
            config["alerting"] = {"alertmanagers": [{"static_configs": [{"targets": [alertmanager.address]}]}]}
        (self.directory / "prometheus.yml").write_text(json.dumps(config))

    def command(self):
        files = ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]
        return [self._program, *files, f"--web.listen-address={self.address}", "--rules.alert.resend-delay=1s"]

    def answers(self):
        return http_get(f"http://{self.address}/-/ready")[0] == 200

    def query(self, expression):
        """The present value of each series, as `(labels, value)` pairs."""
        status, body = http_get(f"http://{self.address}/api/v1/query?{urlencode({'query': expression})}")
        assert status == 200, f"{expression}: {body}"
        return [(series["metric"], float(series["value"][1])) for series in json.loads(body)["data"]["result"]]


class Alertmanager(Server):
    """`config` is the content of alertmanager.yml, as a dict."""

    def __init__(self, config):
        self._program = program(
            "prometheus-alertmanager", "alertmanager", install="apt-get install prometheus-alertmanager"
        )
        super().__init__()
        (self.directory / "alertmanager.yml").write_text(json.dumps(config))

    def command(self):
        files = ["--config.file=alertmanager.yml", "--storage.path=data"]
        return [self._program, *files, f"--web.listen-address={self.address}", "--cluster.listen-address="]

    def answers(self):
        return http_get(f"http://{self.address}/-/ready")[0] == 200


class Webhook:
    """Collects in `received` the JSON bodies that are posted to `url`."""

    def __init__(self):
        received = self.received = []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                self.send_response(200)
                self.end_headers()
                self.wfile.write(b"ok")

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
