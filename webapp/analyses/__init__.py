"""Clips, their analyses, and the pages, routes and socket that show them."""
