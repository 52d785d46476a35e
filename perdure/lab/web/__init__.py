"""Web worlds: personas use a real app in a browser, and the app's own data judges them."""
