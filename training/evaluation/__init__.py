"""How well a bundle calls and sizes cracks of known length."""
