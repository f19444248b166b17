"""`sweep serve`, as an HTTP client sees it."""

import http.client
import signal
import socket
import sqlite3
import unittest
from contextlib import closing
from pathlib import Path
from urllib.parse import urlparse

from project import Project


class Server(Project):
    def setUp(self):
        super().setUp()
        self.write_sweep("report 1 $x", parameters={"x": [1, 2]})
        self.sweep("run", "s.yaml")
        self.port = urlparse(self.serve()).port

    def request(self, path, method="GET", **headers):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request(method, path, headers={name.replace("_", "-"): text for name, text in headers.items()})
            reply = connection.getresponse()
            reply.text = reply.read().decode()
            return reply

    def test_listens_on_loopback_only(self):
        rows = [line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()]
        listening = [row[1] for row in rows if row[1].endswith(f":{self.port:04X}") and row[3] == "0A"]
        self.assertEqual(listening, [f"0100007F:{self.port:04X}"])

    def test_answers_only_to_loopback_names(self):
        for host in ["localhost", "LOCALHOST:9", "127.0.0.1:80", "[::1]:8000"]:
            self.assertEqual(self.request("/", Host=host).status, 200, host)
        for host in ["", "example.org", "localhost.example.org", "127.0.0.1.example.org:80", "localhost:80@a.example"]:
            self.assertEqual(self.request("/data", Host=host).status, 403, host)

    def test_serves_no_file_and_changes_nothing(self):
        def dump():
            with closing(sqlite3.connect(self.folder / "sweeps.db")) as database:
                return list(database.iterdump())

        before = dump()
        for path in ["/sweeps.db", "/s.yaml", "/../s.yaml", "/%2e%2e/s.yaml", "/data/../s.yaml", f"/{self.folder}"]:
            self.assertEqual(self.request(path).status, 404, path)
        for method in ["POST", "PUT", "DELETE", "OPTIONS"]:
            self.assertEqual(self.request("/", method).status, 405)
        self.assertIn("<h1>s</h1>", self.request("/?x=1").text)
        self.assertEqual(self.request("/", "HEAD").text, "")
        self.assertEqual(dump(), before)

    def test_sends_data_only_when_it_has_changed(self):
        tag = self.request("/data").getheader("ETag")
        self.assertEqual(self.request("/data", If_None_Match=tag).status, 304)
        self.sweep("run", "s.yaml", "--sweep", "another")
        self.assertEqual(self.request("/data", If_None_Match=tag).status, 304)
        self.sweep("run", "s.yaml", "--set", "parameters.x=[1, 2, 3]")
        self.assertEqual(self.request("/data", If_None_Match=tag).status, 200)

    def test_a_log_is_served_only_by_its_trials_number(self):
        self.assertIn("@sweep", self.request("/log?sweep=%73&trial=1").text)
        for query in ["trial=9", "trial=../s.yaml", "sweep=../s&trial=0", "sweep=%&trial=0"]:
            self.assertEqual(self.request("/log?" + query).status, 503, query)
        self.port = urlparse(self.serve("--no-logs")).port
        self.assertEqual(self.request("/log?trial=1").text, "null")

    def test_survives_idle_clients_invalid_requests_and_a_deleted_sweep(self):
        with socket.create_connection(("127.0.0.1", self.port)), \
                socket.create_connection(("127.0.0.1", self.port)) as noisy:
            noisy.sendall(b"\x16\x03\x01 rubbish\r\n\r\n")
            self.assertIn(b" 400 ", noisy.recv(100))
            self.assertEqual(self.request("/").status, 200)
        self.sweep("delete", "--sweep", "s")
        reply = self.request("/data")
        self.assertEqual(reply.status, 503)
        self.assertIn("holds no sweep", reply.text)
        self.server.send_signal(signal.SIGTERM)
        self.assertEqual(self.server.wait(), 128 + signal.SIGTERM)

    def test_says_when_the_port_is_taken_or_wrong(self):
        self.assertIn("is in use; choose another", self.sweep("serve", "--port", str(self.port), status=3))
        self.assertIn("65535", self.sweep("serve", "--port", "70000", status=2))


if __name__ == "__main__":
    unittest.main()
