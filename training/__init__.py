"""SameKind's learning, as a plain library: arrays in, arrays out. It imports no Django."""
