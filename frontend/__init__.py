"""Templates, CSS and ES modules. A package only so that a wheel carries them."""
