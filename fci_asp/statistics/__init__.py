"""Tables, independence tests, scores and simulation."""
