from tests.conversations.conftest import talk  # noqa: F401
