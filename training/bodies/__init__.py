"""Networks that turn images into features. Import from the modules: this file stays torch-free."""
