"""The serial protocol, as both ends speak it. See docs/protocol.md."""
