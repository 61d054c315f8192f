"""Checks stored results. Only this part runs against the flow, from tables back to tallies."""
