"""Where a webhook may go, and how it is signed (standardwebhooks.com)."""

import base64
import hmac
import secrets
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

import httpx

from plymill.model.errors import InputError

SECRET_PREFIX = "whsec_"
SECRET_BYTES = range(24, 65)

Networks = Sequence[IPv4Network | IPv6Network]

_GLOBAL_UNICAST = IPv6Network("2000::/3")


def new_secret() -> str:
    return SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def signing_key(secret: str) -> bytes:
    with suppress(ValueError):
        key = base64.b64decode(secret.removeprefix(SECRET_PREFIX), validate=True)
        if len(key) in SECRET_BYTES:
            return key
    raise InputError(f"A webhook secret is {SECRET_PREFIX} and then 24 to 64 bytes in base64.")


def signed_headers(
    secrets: Sequence[str], message_id: str, timestamp: int, body: str
) -> dict[str, str]:
    signed = f"{message_id}.{timestamp}.{body}".encode()
    return {
        "webhook-id": message_id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": " ".join(signature(secret, signed) for secret in secrets),
    }


def signature(secret: str, signed: bytes) -> str:
    return f"v1,{base64.b64encode(hmac.digest(signing_key(secret), signed, 'sha256')).decode()}"


def check_url(url: str, allowed: Networks) -> None:
    """Refuse what could never be delivered. A host name is judged later, at each delivery."""
    try:
        target = httpx.URL(url)
        is_sound = target.scheme in ("http", "https") and target.host
    except (httpx.InvalidURL, ValueError):
        is_sound = False
    if not is_sound or not 0 < (target.port or 1) < 1 << 16:
        raise InputError("A webhook must be an http:// or https:// URL.")
    with suppress(ValueError):
        check_address(target.host, allowed)


def check_address(host: str, allowed: Networks) -> None:
    address = ip_address(host)
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        address = address.ipv4_mapped
    if not _is_public(address) and not any(address in network for network in allowed):
        raise InputError(
            f"The webhook's address {address} is not public. "
            "An operator can allow it with PLYMILL_WEBHOOK_NETWORKS."
        )


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast
    # Translated and tunnelled addresses can stand for private IPv4 ones.
    is_tunnel = address.sixtofour or address.teredo
    return address in _GLOBAL_UNICAST and address.is_global and not is_tunnel
