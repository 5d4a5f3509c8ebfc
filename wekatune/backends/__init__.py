"""What performs a task. `weka` is the only code that touches Java."""
