"""What needs attention across a team's clips, most urgent first."""
