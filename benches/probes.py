"""What the benchmarks measure a subject with."""

from __future__ import annotations

import os
import random
import statistics
import time
from pathlib import Path

from report import Figures
from subjects import PROMPT
from terminal import Terminal, descendants

DONE, PRINT_DONE = "☃", r"printf '\033[0m\n\342\230\203\n'"
GUESTS = {"sh", "cat"}  # what runs inside the panes is not the subject's cost


def own_processes() -> list[Path]:
    folders = (Path(f"/proc/{pid}") for pid in descendants())
    return [folder for folder in folders if (folder / "comm").read_text().strip() not in GUESTS]


def total(files: list[Path], field: str) -> int:
    lines = (line for file in files for line in file.read_text().splitlines())
    return sum(int(line.split()[1]) for line in lines if line.startswith(field))


def memory_mib() -> float:
    return total([folder / "smaps_rollup" for folder in own_processes()], "Pss:") / 1024


def wakeups() -> int:
    threads = [status for folder in own_processes() for status in folder.glob("task/*/status")]
    return total(threads, "voluntary_ctxt_switches:")


def cpu_ms() -> float:
    stats = ((folder / "stat").read_text().rpartition(")")[2].split() for folder in own_processes())
    return sum(int(stat[11]) + int(stat[12]) for stat in stats) * 1e3 / os.sysconf("SC_CLK_TCK")


def settle(terminal: Terminal) -> None:
    terminal.wait_for(PROMPT)
    terminal.drain(0.4)
    terminal.answering = False


def show(terminal: Terminal, file: Path) -> float:
    began = time.perf_counter()
    terminal.type(f"cat {file}; {PRINT_DONE}\r")
    return terminal.wait_for(DONE, 300) - began


def echo_times(terminal: Terminal, name: str, keys: int = 200) -> Figures:
    """Each key is a letter not yet on screen, so only its own echo can answer it."""
    rng, times = random.Random(0), []
    for index in range(keys):
        key = chr(0x100 + index)
        began = time.perf_counter()
        terminal.type(key)
        times.append((terminal.wait_for(key, 20) - began) * 1e3)
        if index % 40 == 39:
            terminal.type("\r")
        terminal.drain(rng.uniform(0.012, 0.024))
    times.sort()
    return {f"{name} p50 ms": statistics.median(times), f"{name} p99 ms": times[keys * 99 // 100 - 1]}
