"""One reader for each kind of capture file. Each returns traces as the file holds them."""
