"""Games by name: what Lichess and Chess.com publish, fetched as their API documents ask."""
