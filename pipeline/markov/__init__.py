"""The linear algebra of absorbing Markov chains: dense, and sparse."""
