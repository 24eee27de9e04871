"""The containers' health check: `health.py URL`. Status 0 is healthy."""

import sys
import urllib.request

TIMEOUT_SECONDS = 5

if __name__ == "__main__":
    # Docker hands the host's proxy to containers, and its loopback is not ours.
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        direct.open(sys.argv[1], timeout=TIMEOUT_SECONDS).close()
    except OSError as error:
        sys.exit(f"{sys.argv[1]}: {error}")
