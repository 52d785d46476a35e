"""What a caller can have done, where that takes more than a call to the store. Routes and pages both use these."""
