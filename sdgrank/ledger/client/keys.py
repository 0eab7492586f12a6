"""Key files in Sawtooth's format: NAME.priv and NAME.pub, each one line of hex."""

import getpass
import os
import re
import secrets
from pathlib import Path

from sdgrank.core.errors import InputError, UsageError
from sdgrank.core.files import write_new
from sdgrank.core.phrases import quoted, suggestion
from sdgrank.ledger.contract.signing import ORDER, Key, respell

Named = str | os.PathLike[str]

_NAME = re.compile(r"\w[\w .@+-]{0,59}")
_LONG_HEX = re.compile("[0-9a-fA-F]{60,}")
_SUFFIXES = (".priv", ".pub")


def keys_folder() -> Path:
    return Path(os.environ.get("SDGRANK_KEYS") or "~/.sawtooth/keys").expanduser()


def key_file(name_or_path: Named | None, suffix: str = ".priv") -> Path:
    """A bare name is looked up in the keys folder. None is SDGRANK_KEY or the login name."""
    given = os.fspath(name_or_path or os.environ.get("SDGRANK_KEY") or _login_name())
    if _LONG_HEX.fullmatch(given):
        raise UsageError("Name a key's file, not its digits: they may be a private key.")
    if given.endswith(_SUFFIXES) or Path(given).name != given:
        return Path(given).expanduser()
    return keys_folder() / f"{given}{suffix}"


def new_key(name: str) -> Key:
    if not _NAME.fullmatch(name) or name.endswith(_SUFFIXES):
        raise UsageError(
            f"{quoted(name)} cannot name a key. Use up to 60 letters, digits, dots and dashes, "
            "with no folder and no suffix; SDGRANK_KEYS sets the folder."
        )
    return write_key(key_file(name))


def write_key(private: Path) -> Key:
    """Write a new private key to this file, and its public key beside it: both or neither."""
    secret = secrets.randbelow(ORDER - 1) + 1
    key = Key(secret, private.stem)
    private.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_new(private, f"{secret:064x}\n", mode=0o600)
    try:
        write_new(private.with_suffix(".pub"), f"{key.public}\n")
    except BaseException:
        private.unlink()
        raise
    return key


def load_key(name_or_path: Named | None) -> Key:
    file = key_file(name_or_path)
    digits = _read(file)
    if len(digits) != 64 or not _LONG_HEX.fullmatch(digits) or not 0 < int(digits, 16) < ORDER:
        raise InputError(f"{file} is not a private key, which is a .priv file of 64 hex digits.")
    return Key(int(digits, 16), file.stem)


def load_public_key(holder: Named) -> tuple[str, str]:
    """The key that a name, a .pub file or hex digits stand for, and its name if it has one."""
    given = os.fspath(holder)
    file = None if _LONG_HEX.fullmatch(given) else key_file(given, ".pub")
    try:
        return (respell(_read(file)), file.stem) if file else (respell(given), "")
    except ValueError:
        # The digits are withheld, in case they are a private key.
        raise InputError(
            f"{file or 'That'} is not a public key, which is a .pub file or its 66 hex digits."
        ) from None


def _read(file: Path) -> str:
    if not file.exists():
        known = sorted(it.stem for it in file.parent.glob(f"*{file.suffix}"))
        hint = f"{suggestion(file.stem, known)} " if known else ""
        raise InputError(f"There is no key {file}. {hint}`sdgrank key new NAME` makes one.")
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        return stream.read(1000).strip()


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        raise UsageError("There is no login name to take as the key's name. Give --key.") from None
