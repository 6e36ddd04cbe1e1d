"""Reports, exports and share links."""
