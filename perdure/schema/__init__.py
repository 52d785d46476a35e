"""The public data: what people send and what they get back."""
