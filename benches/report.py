"""Takes turns between subjects, and prints their medians side by side."""

from __future__ import annotations

import statistics
from collections.abc import Callable

from subjects import Subject

Figures = dict[str, float]  # lower is better, throughout


def compare(
    measure: Callable[[Subject], Figures], subjects: dict[str, Subject], runs: int
) -> dict[str, Figures]:
    """Medians by figure and subject. Subjects take turns, so drift hits them alike."""
    samples: dict[str, dict[str, list[float]]] = {}
    for _ in range(runs):
        for name, subject in subjects.items():
            for figure, value in measure(subject).items():
                samples.setdefault(figure, {}).setdefault(name, []).append(value)
    return {
        figure: {name: statistics.median(values) for name, values in by_subject.items()}
        for figure, by_subject in samples.items()
    }


def print_table(results: dict[str, Figures]) -> None:
    for figure, by_subject in results.items():
        print(f"{figure:34}" + "".join(f"{name:>8} {value:<9.5g}" for name, value in by_subject.items()))
