"""Every feature's speed, through every interface, and beside the stock tools. For Linux."""
