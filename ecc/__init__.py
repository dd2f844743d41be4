"""The built-in error-correcting codes."""

from unerase.ecc.ldpc.code import Ldpc
from unerase.ecc.none import NoCode
from unerase.ecc.stub import Stub
from unerase.plugins import Code, hookimpl


@hookimpl
def unerase_codes() -> list[type[Code]]:
    return [NoCode, Stub, Ldpc]
