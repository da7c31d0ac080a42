"""What web servers and hosts are told about a mirror."""
