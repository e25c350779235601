"""The part of a round that sorts images into groups and asks about them."""
