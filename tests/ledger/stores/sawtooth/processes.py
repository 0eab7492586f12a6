"""The real `sdgrank processor`, as a process of its own beside a stand-in validator."""

import subprocess
import sys
import tempfile

from sdgrank.ledger.stores.sawtooth import layout

# The last that a processor registers.
LAST = (layout.FAMILY, layout.VERSIONS[-1])


class Processor:
    def __init__(self, validator, prelude=""):
        """`prelude` is Python that the process runs first."""
        before = validator.processors.get(LAST)
        program = f"{prelude}\nfrom sdgrank.cli.main import main\nmain()"
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [sys.executable, "-c", program, "processor", "--connect", validator.url],
            stderr=self._log,
        )
        if not validator.wait_until(lambda: validator.processors.get(LAST) != before):
            self.kill()
            raise AssertionError(f"The processor did not register:\n{self.log()}")

    def log(self):
        self._log.seek(0)
        return self._log.read().decode()

    def kill(self):
        self.process.kill()
        self.process.wait()
