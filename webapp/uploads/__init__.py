"""Uploads that resume after a drop."""
