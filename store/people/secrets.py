"""Passwords, and the random secrets in links and logins. The store keeps only their hashes."""

import hashlib
import hmac
import secrets
import unicodedata

from engine.errors import SortieError

SHORTEST, LONGEST = 10, 1000
_METHOD = "scrypt"
# scrypt's N, r and p: 32 MB for each guess.
_COSTS = (2**15, 8, 3)


def new_secret() -> str:
    """128 random bits, in letters and digits, which no mail or chat program cuts from a link."""
    return secrets.token_hex(16)


def secret_hash(secret: str) -> str:
    """64 characters, to look it up by. A random secret cannot be guessed, so it needs no salt and no slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def hash_password(password: str) -> str:
    if not SHORTEST <= len(password.strip()) <= LONGEST:
        raise SortieError("usage", f"A password needs at least {SHORTEST} characters, and at most {LONGEST}.")
    salt = secrets.token_bytes(16)
    return "$".join([_METHOD, *map(str, _COSTS), salt.hex(), _scrypt(password, salt, *_COSTS)])


def is_password(guess: str, stored: str) -> bool:
    method, *parts = stored.split("$")
    if method != _METHOD:
        raise SortieError("store", "A newer Sortie set the password. Upgrade, or set it again with: sortie password")
    *costs, salt, expected = parts
    return hmac.compare_digest(_scrypt(guess, bytes.fromhex(salt), *map(int, costs)), expected)


def _scrypt(password: str, salt: bytes, n: int, r: int, p: int) -> str:
    # Keyboards differ in how they compose accents, and a pasted password often brings a space along.
    typed = unicodedata.normalize("NFKC", password.strip()).encode(errors="backslashreplace")
    return hashlib.scrypt(typed, salt=salt, n=n, r=r, p=p, maxmem=256 * n * r).hex()
