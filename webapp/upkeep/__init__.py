"""Backups and the retention period."""
