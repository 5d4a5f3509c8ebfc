"""One module a command: parse, call, print. Each imports what it calls late, so that `--help` is instant."""
