def setting_title(key: str) -> str:
    return key.replace("_", " ").replace(".", " ").capitalize()
