"""Real Redis, PostgreSQL and SeaweedFS, each on ports of its own on this machine."""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.processes import PATIENCE_S, Process, free_port


class Redis(Process):
    """It saves nothing, so it starts again empty."""

    def __init__(self, program="redis-server"):
        port = free_port()
        self.variables = {"REDIS_URL": f"redis://127.0.0.1:{port}/0"}
        super().__init__([program, "--bind", "127.0.0.1", "--port", str(port), "--save", ""], cwd=tempfile.gettempdir())

    def start(self):
        starts = self.output.count("Ready to accept")
        super().start()
        self.wait_for(lambda: self.output.count("Ready to accept") > starts)


def initdb():
    """Debian keeps it off PATH."""
    return str(max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default="initdb"))


@contextmanager
def postgres(program):
    """Gives the address of an empty database. `program` is initdb."""
    tools, port = Path(program).resolve().parent, str(free_port())
    user = "nobody" if os.getuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        create = [tools / "initdb", "-D", folder, "-U", "onscene", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(create, user=user, cwd=folder, check=True, capture_output=True)
        serve = [tools / "postgres", "-D", folder, "-h", "127.0.0.1", "-p", port, "-k", "", "-F"]
        with Process(serve, cwd=folder, user=user) as server:
            server.wait_for(lambda: "ready to accept" in server.output)
            subprocess.run([tools / "createdb", "-h", "127.0.0.1", "-p", port, "-U", "onscene", "onscene"], check=True)
            try:
                yield f"postgres://onscene@127.0.0.1:{port}/onscene"
            finally:
                server.popen.send_signal(signal.SIGQUIT)  # its children leave its process group
                server.popen.wait(PATIENCE_S)


class Seaweed(Process):
    """With one empty bucket."""

    BUCKET, KEY, SECRET = "footage", "onscene", "not-a-real-secret"

    def __init__(self, program, folder):
        folder.mkdir()
        identity = {"name": "onscene", "credentials": [{"accessKey": self.KEY, "secretKey": self.SECRET}]}
        (folder / "s3.json").write_text(json.dumps({"identities": [{**identity, "actions": ["Admin"]}]}))
        names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
        with ExitStack() as stack:  # held together, so that they differ
            taken = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in names]
            ports = {name: each.getsockname()[1] for name, each in zip(names, taken, strict=True)}
        self.url = f"http://127.0.0.1:{ports['s3.port']}"
        self.variables = {
            "ONSCENE_S3_URL": f"{self.url}/{self.BUCKET}",
            "AWS_ACCESS_KEY_ID": self.KEY,
            "AWS_SECRET_ACCESS_KEY": self.SECRET,
        }
        options = {
            **ports,
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "dir": ".",
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 64,
            "master.electionTimeout": "1s",
            "volume.max": 50,
            "volume.minFreeSpace": "200MiB",
            "filer.localSocket": "filer.sock",
            "s3.localSocket": "s3.sock",
            "s3.port.iceberg": 0,
            "s3.config": "s3.json",
        }
        super().__init__([program, "server", "-s3", *(f"-{key}={value}" for key, value in options.items())], cwd=folder)

    def start(self):
        super().start()
        keys = {"aws_access_key_id": self.KEY, "aws_secret_access_key": self.SECRET}
        config = Config(retries={"total_max_attempts": 1}, request_checksum_calculation="when_required")
        self.client = boto3.client("s3", endpoint_url=self.url, config=config, **keys)
        self.wait_for(self._takes_files, PATIENCE_S)

    def _takes_files(self):
        with suppress(BotoCoreError, ClientError):
            if not self.client.list_buckets()["Buckets"]:
                self.client.create_bucket(Bucket=self.BUCKET)
            return self.client.put_object(Bucket=self.BUCKET, Key="not-onscenes", Body=b"kept")
        return None

    def names(self):
        return {each["Key"] for each in self.client.list_objects_v2(Bucket=self.BUCKET)["Contents"]}
