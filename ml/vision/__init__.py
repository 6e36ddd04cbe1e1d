"""What is where in the picture: motion, people, poses and scene embeddings."""
