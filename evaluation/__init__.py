"""Agents, running them over episodes and packs, reports on those runs, and trainer adapters."""
