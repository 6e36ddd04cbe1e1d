"""Clips of one incident, on one clock."""
