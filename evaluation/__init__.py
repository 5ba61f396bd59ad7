"""Agents, running them over episodes and packs, and reports on those runs."""
