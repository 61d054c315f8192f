"""Solves a graph: perfect play by policy iteration, then the chain and its counters."""
