"""Starting, finding and stopping the service on this machine."""
