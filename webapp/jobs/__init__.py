"""The queue. The database holds it; the broker only wakes workers."""
