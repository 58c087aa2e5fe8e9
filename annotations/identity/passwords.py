"""Hashing and checking passwords with Argon2, and slowing down whoever guesses."""

import threading
import unicodedata
from datetime import timedelta

import sqlalchemy as sa
from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from segformer.annotations.errors import ThrottledError
from segformer.annotations.identity.tokens import hashed
from segformer.annotations.storage.tables import now, sign_in_attempts
from segformer.corpus.errors import InputError

MIN_LENGTH = 10
MAX_LENGTH = 1000
WINDOW_MINUTES = 15
TRIES_FOR_NAME_AT_ADDRESS = 5
TRIES_FOR_NAME = 50
"""Higher than at one address, so that a stranger's guesses do not at once lock the owner out."""

_hasher = PasswordHasher()
_turns = threading.Semaphore(2)  # each hash takes 64 MB


def hash_password(password: str) -> str:
    if not MIN_LENGTH <= len(password) <= MAX_LENGTH:
        raise InputError(f"A password needs at least {MIN_LENGTH} characters, and at most {MAX_LENGTH:,}.")
    with _turns:
        return _hasher.hash(_encoded(password))


def is_password(password_hash: str | None, password: str) -> bool:
    """Takes as long for a name without an account, so that the time does not tell which names have one."""
    with _turns:
        if password_hash is None:
            _hasher.hash(_encoded(password))
            return False
        try:
            return _hasher.verify(password_hash, _encoded(password))
        except VerificationError:
            return False


def count_attempt(connection: sa.Connection, name: str, address: str) -> None:
    """Counted before the password is checked, so that guesses sent all at once are held back too.

    Every limit is on one name: behind a router or a school's network, everybody has the same address.
    """
    attempts = sign_in_attempts.c
    connection.execute(sa.delete(sign_in_attempts).where(attempts.made_at < now() - timedelta(minutes=WINDOW_MINUTES)))
    for_name, at_address = attempts.name_hash == hashed(name.casefold()), attempts.address == address
    limits = ((for_name & at_address, TRIES_FOR_NAME_AT_ADDRESS), (for_name, TRIES_FOR_NAME))
    if connection.scalar(sa.select(sa.or_(*(sa.func.count().filter(which) >= limit for which, limit in limits)))):
        raise ThrottledError(f"Too many wrong passwords. Try again in {WINDOW_MINUTES} minutes.")
    # The name is hashed because people type their password into the wrong field.
    connection.execute(sa.insert(sign_in_attempts), {"name_hash": hashed(name.casefold()), "address": address})


def forget_attempts(connection: sa.Connection, name: str) -> None:
    connection.execute(sa.delete(sign_in_attempts).where(sign_in_attempts.c.name_hash == hashed(name.casefold())))


def _encoded(password: str) -> bytes:
    return unicodedata.normalize("NFKC", password).encode(errors="replace")
