"""What people confirm, correct and note."""
