"""The model, its likelihood and its code length."""
