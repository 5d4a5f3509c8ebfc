"""How learners hold up as data gets worse."""
