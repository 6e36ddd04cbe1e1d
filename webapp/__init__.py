"""The pages, the API, the socket and the command line. Nothing here imports torch."""
