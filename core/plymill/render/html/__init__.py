"""Games as HTML: the view that the served pages and the offline file share."""
