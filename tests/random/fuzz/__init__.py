"""Random tile programs, a NumPy reference for them, and the devices that run them."""
