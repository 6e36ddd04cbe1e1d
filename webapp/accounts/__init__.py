"""Teams, users and their ways of signing in."""
