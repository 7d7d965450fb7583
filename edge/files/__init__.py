"""Files that labs already have: captures, tables and manifests."""
