"""A real Dask scheduler and two worker processes, all on loopback."""

import json
import os
import subprocess
import sys
from pathlib import Path

from distributed import Client

from tests.support.processes import wait_until

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        contact = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", contact)
        self.workers = []
        wait_until(lambda: contact.exists() and contact.read_bytes().endswith(b"}"))
        self.address = json.loads(contact.read_bytes())["address"]

    def _start(self, role, *arguments):
        with (self.folder / "log").open("ab") as log:
            return subprocess.Popen(
                [sys.executable, "-m", f"distributed.cli.dask_{role}", *LOOPBACK, *arguments],
                cwd=self.folder,
                env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])},
                stdout=log,
                stderr=log,
            )

    def restore(self):
        """Start workers until two are running."""
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", self.folder]
        while len(self.workers) < 2:
            self.workers.append(self._start("worker", self.address, *options))
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)

    def kill_worker(self):
        self.workers[0].kill()
        self.workers[0].wait()

    def close(self):
        for process in [*self.workers, self.scheduler]:
            process.kill()
            process.wait()
