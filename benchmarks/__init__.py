"""Measurements of speed, memory and accuracy. Each runs as `python -m benchmarks.NAME`."""
