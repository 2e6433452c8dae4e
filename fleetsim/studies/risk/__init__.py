"""The loss of a rare bad year: sift many years by their incidents, and simulate the few that tell most."""
