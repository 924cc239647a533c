"""Greedy decoding of episodes, Monte Carlo tree search, and the search rounds that training runs."""
