"""The web pages. They only read: their forms are sent to the API, like any other client's."""
