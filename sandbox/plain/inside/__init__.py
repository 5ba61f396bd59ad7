"""What runs on the runtime's Python. It is copied into each run's virtual environment."""
