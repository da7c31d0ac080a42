"""What may be requested, by whom, and what a site says about its use."""
