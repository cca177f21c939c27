"""A small trace with one of everything that a diagram draws."""
from cli.harness import T0, event


def timed(records, step=1000):
    """A record with a "wait" comes that many nanoseconds later."""
    now, result = T0, []
    for record in records:
        record = dict(record)
        now += step + record.pop("wait", 0)
        result.append({"ts": now, **record})
    return result


def call(label, caller, callee, *inside, end="return", result="ok", **keys):
    nested = [record for part in inside for record in (part if isinstance(part, list) else [part])]
    return [event(label, caller, callee, kind="call", **keys), *nested,
            event(result, callee, caller, kind=end)]


KITCHEN = timed([
    event("hire", "bob", "hank", kind="spawn"),  # 1
    *call("order", "fred", "bob",  # 2
          event("write", "bob", "bob"),  # 3
          call("cook", "bob", "hank",  # 4
               call("take leek", "hank", "pantry"),  # 5, 6
               call("take cream", "hank", "pantry", end="exception", result="none"),  # 7, 8
               result="soup"),  # 9
          result="served"),  # 10
    *[event("refill", "fred", "bob"), event("thanks", "bob", "fred")] * 3,  # 11 to 16
    event("pay", "fred", "renee", kind="send", id="p", wait=2 * 10**9),  # 17
    event("clear", "bob", "bob"),  # 18
    event("pay", "fred", "renee", kind="receive", id="p"),  # 19
    event("receipt", "renee", "fred", kind="send", id="r"),  # 20
    event("done", "hank", "hank", kind="exit"),  # 21
    event("complain", "fred", "bob", kind="call"),  # 22
    event("huh", "pantry", "renee", kind="return"),  # 23
])
