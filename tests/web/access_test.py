"""Whom `sweep serve` answers: real accounts, directly and through a real SSH tunnel.

It needs root, and runs itself in namespaces of its own, so that its accounts and ports are seen nowhere else.
"""

import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path
from unittest import mock
from urllib.parse import urlparse

from project import Project, eventually, web_tool

OWNER, OTHER = 61001, 61002
ACCOUNTS = f"""root:*:0:0::/root:/bin/sh
sshd:*:61000:61000::/var/empty:/bin/false
owner:*:{OWNER}:{OWNER}::/:/bin/sh
other:*:{OTHER}:{OTHER}::/:/bin/sh
"""
FETCH = """import http.client, sys
connection = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
connection.request("GET", sys.argv[2])
print(connection.getresponse().status)"""


class Access(Project):
    def setUp(self):
        super().setUp()
        self.write_sweep("report 1 $x", parameters={"x": 1})
        # The owner may not be allowed into the build's folder.
        self.enterContext(mock.patch.dict(os.environ, SWEEP=shutil.copy(os.environ["SWEEP"], self.folder)))
        os.chown(self.folder, OWNER, OWNER)
        self.user = OWNER
        self.sweep("run", "s.yaml")

    def status(self, user, port, path="/"):
        fetch = subprocess.run([sys.executable, "-c", FETCH, str(port), path], user=user, cwd="/", capture_output=True)
        return int(fetch.stdout or 0)

    def open_tunnel(self, account, local_port, port):
        """sshd starts as root and logs the account in, as usual, but talks over a pipe."""
        keys = Path("/var/keys")
        server = (f"{web_tool('sshd')} -i -f /dev/null -h {keys}/key -o AuthorizedKeysFile={keys}/key.pub"
                  " -o StrictModes=no")
        tunnel = subprocess.Popen([web_tool("ssh"), "-N", "-F", "/dev/null", "-i", keys / "key", "-o", "BatchMode=yes",
                                   "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null",
                                   "-o", f"ProxyCommand={server}", "-L", f"127.0.0.1:{local_port}:127.0.0.1:{port}",
                                   f"{account}@127.0.0.1"])
        self.addCleanup(tunnel.wait)
        self.addCleanup(tunnel.terminate)

    def test_answers_only_its_owner(self):
        port = urlparse(self.serve()).port
        for path in ["/", "/data", "/sweeps", "/log?trial=0", "/?token="]:
            self.assertEqual([self.status(user, port, path) for user in (OWNER, OTHER, 0)], [200, 403, 403], path)

    def test_a_tunnel_counts_as_the_account_that_logged_in(self):
        port = urlparse(self.serve()).port
        for account, local_port, status in [("owner", 9001, 200), ("other", 9002, 403)]:
            self.open_tunnel(account, local_port, port)
            self.assertEqual(eventually(lambda: self.status(0, local_port)), status)

    def test_share_lets_in_those_with_the_token(self):
        url = urlparse(self.serve("--share"))
        self.assertRegex(url.query, "^token=[0-9a-f]{32}$")
        queries = [url.query, "", "token=" + "0" * 32]
        self.assertEqual([self.status(OTHER, url.port, "/data?" + query) for query in queries],
                         [200, 403, 403])
        self.assertEqual(self.status(OWNER, url.port), 200)
        self.assertNotEqual(urlparse(self.serve("--share")).query, url.query)

    def test_prints_a_token_where_the_owners_browser_cannot_be_recognised(self):
        with mock.patch.dict(os.environ, WSL_DISTRO_NAME="Debian"):
            self.assertIn("?token=", self.serve())


def set_up_namespaces():
    subprocess.run("ip link set lo up && mount -t tmpfs tmpfs /var && mkdir -m755 /var/empty /var/keys",
                   shell=True, check=True)
    Path("/var/passwd").write_text(ACCOUNTS)
    subprocess.run(["mount", "--bind", "/var/passwd", "/etc/passwd"], check=True)
    subprocess.run([web_tool("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", "/var/keys/key"], check=True)


if __name__ == "__main__":
    if os.environ.get("IS_IN_NAMESPACES"):
        set_up_namespaces()
        unittest.main()
    if os.getuid() != 0 or not web_tool("sshd") or subprocess.run(["unshare", "--net", "--mount", "true"]).returncode:
        print("Skipped: this needs root, namespaces, and the SSH server that scripts/test --all installs")
        sys.exit(77)
    os.execvpe("unshare", ["unshare", "--net", "--mount", sys.executable, "-B", *sys.argv],
               {**os.environ, "IS_IN_NAMESPACES": "1"})
