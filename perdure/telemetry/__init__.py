"""What a process tells its operator: logs, and traces where an exporter is set."""
