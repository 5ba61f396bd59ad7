"""Agents, and running them over episodes."""
