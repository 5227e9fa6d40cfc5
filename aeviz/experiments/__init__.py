"""Whole runs: one, a sweep of many, the stored studies, and the lecture's figures."""
