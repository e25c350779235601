"""Groups with no names: clustering that pair answers correct, and the questions that help most."""
