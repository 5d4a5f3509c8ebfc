import os
import subprocess
import sys

from distributed import Client, LocalCluster


class RealCluster:
    """A scheduler on the loopback address, and workers that are processes of their own."""

    def __init__(self, folder):
        self._folder, self.workers = folder, []
        self._scheduler = LocalCluster(n_workers=0, host="127.0.0.1", scheduler_port=0, dashboard_address=None)
        self.address = self._scheduler.scheduler_address
        self.client = Client(self.address, set_as_default=False)

    def start_worker(self, **environment):
        command = [sys.executable, "-m", "distributed.cli.dask_worker", self.address]
        flags = ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        self.workers.append(subprocess.Popen(command + flags, cwd=self._folder, env=os.environ | environment))

    def add_workers(self, count, **environment):
        present = len(self.client.nthreads())
        for _ in range(count):
            self.start_worker(**environment)
        self.client.wait_for_workers(present + count, timeout=90)

    def close(self):
        for worker in self.workers:
            worker.kill()
            worker.wait()
        self.client.close()
        self._scheduler.close()
