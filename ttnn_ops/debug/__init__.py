"""The verdict, and the tools that apply it to a running model."""
