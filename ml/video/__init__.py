"""Reading and writing video. The only user of PyAV."""
