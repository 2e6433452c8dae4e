"""The Markov chain of a scenario, and its solution. It shares no logic with `sim/`, which it checks."""
