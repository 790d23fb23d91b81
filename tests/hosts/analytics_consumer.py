"""Prints one account's Forgium events from NATS, one JSON object a line.

Usage: analytics_consumer.py NATS_URL ACCOUNT_ID [--drain]
With --drain it stops when it has caught up. It needs `pip install nats-py`.
"""

import asyncio
import json
import sys
from collections import OrderedDict

import nats

REMEMBERED_IDS = 100_000


async def consume(url: str, account_id: str, drain: bool) -> None:
    client = await nats.connect(url, inbox_prefix=f"_INBOX_{account_id}")
    subscription = await client.jetstream().subscribe(
        f"forgium.{account_id}.>", stream="FORGIUM", ordered_consumer=True
    )
    # Delivery is at least once. In a database, make the event's id a unique key instead.
    seen: OrderedDict[str, None] = OrderedDict()
    async for message in subscription.messages:
        event = json.loads(message.data)
        if event["id"] not in seen:
            seen[event["id"]] = None
            print(json.dumps(event), flush=True)
        if len(seen) > REMEMBERED_IDS:
            seen.popitem(last=False)
        if drain and message.metadata.num_pending == 0:
            break
    await client.close()


if __name__ == "__main__":
    asyncio.run(consume(sys.argv[1], sys.argv[2], "--drain" in sys.argv[3:]))
