"""Hashing and checking passwords with Argon2, and rate-limiting sign-in attempts."""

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
"""Higher than the limit for one address, so that a stranger's guesses do not lock the owner out at once."""

_hasher = PasswordHasher()
_hashing_slots = threading.Semaphore(2)  # each hash takes 64 MB


def hash_password(password: str) -> str:
    if not MIN_LENGTH <= len(password) <= MAX_LENGTH:
        raise InputError(f"A password needs at least {MIN_LENGTH} characters, and at most {MAX_LENGTH:,}.")
    with _hashing_slots:
        return _hasher.hash(_encoded(password))


def password_matches(password_hash: str | None, password: str) -> bool:
    """Checks a password. It takes just as long without a hash, so timing does not reveal which names have accounts."""
    with _hashing_slots:
        if password_hash is None:
            _hasher.hash(_encoded(password))
            return False
        try:
            return _hasher.verify(password_hash, _encoded(password))
        except VerificationError:
            return False


def count_attempt(connection: sa.Connection, name: str, address: str) -> None:
    """Records a sign-in attempt, or raises if there were too many.

    Call it before checking the password, so that concurrent guesses are limited too. No limit is on the address alone:
    behind a router or a school's network, everybody has the same one.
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
