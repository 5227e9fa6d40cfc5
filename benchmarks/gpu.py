"""`make gpu`: the tests of tests/gpu on this machine's GPU, as a table, and then the training benchmark.

With AEVIZ_DEVICE=cpu it runs those that mean something on the CPU.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from aeviz.cli.models import print_table
from aeviz.devices import choose_device, describe_device

ROOT = Path(__file__).parents[1]


class Table:
    """A plugin of pytest that keeps a row for each test."""

    def __init__(self) -> None:
        self.rows = [["test", "result", "seconds", "differs from the CPU by"]]

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" or not report.passed:
            differences = [value for _, value in report.user_properties if isinstance(value, float)]
            name = report.nodeid.removeprefix("tests/gpu/test_").replace(".py::test_", ": ").replace("_", " ")
            largest = f"{max(differences):.3%}" if differences else ""
            self.rows.append([name, report.outcome, f"{report.duration:.1f}", largest])


def main() -> int:
    """The exit status."""
    choice, table = choose_device(), Table()
    if choice.device.type == "cpu" and not os.environ.get("AEVIZ_DEVICE"):
        print(f"No GPU, so nothing was run: {choice.fault or choice.reason + '.'} `aeviz doctor` says more.")
        print("The slow tests run the same on a stand-in device.")
        return bool(choice.fault)
    failed = pytest.main([str(ROOT / "tests" / "gpu"), "--tb=short"], [table])
    print(f"\nOn {describe_device(choice.device)}")
    print_table(table.rows)
    print(flush=True)
    return subprocess.call([sys.executable, "-m", "benchmarks.training"], cwd=ROOT) or failed


if __name__ == "__main__":
    sys.exit(main())
