"""What a user asks for, each as a short story in steps."""
