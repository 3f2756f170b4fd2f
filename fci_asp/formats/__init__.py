"""Files and Python objects to studies, and back."""
