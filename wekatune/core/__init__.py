"""Plain values and helpers, which know nothing of Java or of users' files."""
