"""Speed and memory, each as a ratio within one run. Start one with `python -m benchmarks.NAME`."""
