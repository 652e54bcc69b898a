"""Many questions at once, and the conclusions drawn from them."""
