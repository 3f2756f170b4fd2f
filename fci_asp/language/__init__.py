"""The .fci language: text to values and back."""
