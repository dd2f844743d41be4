"""Timing a process, and finding its peak memory."""

import subprocess
import sys

# On Linux a process's peak memory starts at its parent's, so a small launcher stands between the two.
LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
status = subprocess.call(sys.argv[1:], stderr=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - began, peak * 1024 / 1e6, status, file=sys.stderr)
"""


def launch(arguments, stdout=subprocess.PIPE, **options):
    """Runs Python. Gives the seconds, the peak MB of the largest process, and what it printed."""
    command = [sys.executable, "-c", LAUNCHER, sys.executable, *arguments]
    ran = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, check=True, **options)
    seconds, megabytes, status = map(float, ran.stderr.split())
    if status not in (0, 1):
        raise SystemExit(f"python {' '.join(arguments)} exited with {status:g}")
    return seconds, megabytes, ran.stdout
