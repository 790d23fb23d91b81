"""Prints one account's Forgium events from NATS, one JSON object a line, from where it last stopped.

Usage: analytics_consumer.py NATS_URL ACCOUNT_ID [--drain]
With --drain it stops when it has caught up. It needs `pip install nats-py`.
"""

import asyncio
import json
import sys
from collections import OrderedDict
from contextlib import suppress

import nats

REMEMBERED_IDS = 100_000


async def consume(url: str, account_id: str, drain: bool) -> None:
    client = await nats.connect(url, inbox_prefix=f"_INBOX_{account_id}")
    jetstream = client.jetstream()
    await jetstream.add_consumer(
        "FORGIUM", name=account_id, durable_name=account_id, filter_subject=f"forgium.{account_id}.>"
    )
    subscription = await jetstream.pull_subscribe_bind(account_id, stream="FORGIUM")
    # Delivery is at least once. In a database, make the event's id a unique key instead.
    seen: OrderedDict[str, None] = OrderedDict()
    caught_up = False
    while not (drain and caught_up):
        with suppress(TimeoutError):
            caught_up = True
            for message in await subscription.fetch(batch=500, timeout=5):
                event = json.loads(message.data)
                if event["id"] not in seen:
                    seen[event["id"]] = None
                    print(json.dumps(event), flush=True)
                if len(seen) > REMEMBERED_IDS:
                    seen.popitem(last=False)
                await message.ack()
                caught_up = message.metadata.num_pending == 0
    await client.flush()
    await client.close()


if __name__ == "__main__":
    asyncio.run(consume(sys.argv[1], sys.argv[2], "--drain" in sys.argv[3:]))
