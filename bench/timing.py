"""Times whole commands. Rivals take turns, so that a machine's drift falls on all alike."""
import os
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass

Command = Sequence[object]


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    mebibytes: float

    def __str__(self) -> str:
        time_text = f"{self.seconds * 1000:.1f} ms" if self.seconds < 0.1 else f"{self.seconds:.3f} s"
        return f"{time_text}, {self.mebibytes:.0f} MiB"


def run_once(command: Command) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def medians(commands: Sequence[Command], rounds: int) -> list[Cost]:
    """The first round only warms the caches."""
    costs = [[run_once(command) for command in commands] for _ in range(rounds + 1)][1:]
    return [Cost(*(statistics.median(getattr(cost, field) for cost in column) for field in ("seconds", "cpu_seconds", "mebibytes")))
            for column in zip(*costs)]
