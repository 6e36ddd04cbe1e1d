"""Named cameras: a team's ground points and danger zones for a fixed view."""
