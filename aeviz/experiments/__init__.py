"""Whole runs: one, a sweep of many, and the lecture's figures."""
