"""Why a move was wrong or fine, as facts. `plymill.wording` puts them into words."""
