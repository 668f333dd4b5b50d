from tests.formats.conftest import claude_store, imported, secret, topic

__all__ = ["claude_store", "imported", "secret", "topic"]
