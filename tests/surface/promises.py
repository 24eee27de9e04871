"""Telling what was added from what was taken away."""

# In a schema, each of these refuses what was accepted without it.
BOUNDS = {"maximum", "minimum", "maxLength", "minLength", "maxItems", "minItems", "pattern", "enum"}


def broken_promises(then, now, path="", *, in_order=False):
    """Yield the place of each thing in *then* that *now* lacks, or has otherwise.

    A list may gain items and change its order, unless it must be *in_order*.
    """
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            if key in now:
                yield from broken_promises(value, now[key], f"{path}/{key}", in_order=in_order)
            else:
                yield f"{path}/{key} is gone"
        yield from (f"{path}/{key} is new" for key in BOUNDS & now.keys() - then.keys())
    elif isinstance(then, list) and isinstance(now, list) and not in_order:
        for item in then:
            if all(any(broken_promises(item, each)) for each in now):
                yield f"{path} has lost {item}"
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for place, pair in enumerate(zip(then, now, strict=True)):
            yield from broken_promises(*pair, f"{path}/{place}", in_order=True)
    elif then != now:
        yield f"{path} was {then!r}, and is {now!r}"
