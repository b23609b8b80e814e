"""R's classical tests, with one result type. Each is imported only when it is first used."""
