supported_sets: list[str]
built_sets: list[str]
version: str
