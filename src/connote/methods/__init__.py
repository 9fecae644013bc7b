"""The ways to make a corpus or a space. `registry` lists them."""
