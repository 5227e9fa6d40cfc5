"""The autoencoder and its parts. `bottlenecks` and `layers` need no torch, so this file imports none of them."""
