"""Speed, memory and accuracy figures. Each module prints its own beside a peer or a target."""
