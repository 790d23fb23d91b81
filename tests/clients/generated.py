"""Imports all of the client that openapi-python-client made, and chats through it.

Its arguments are the base URL and a key. It prints the client's operations and the reply's text.
"""

import importlib
import json
import pkgutil
import sys

import forgium_client
from forgium_client.api.channels import send_message
from forgium_client.models import ChatMessage, MessageData

if __name__ == "__main__":
    modules = list(pkgutil.walk_packages(forgium_client.__path__, "forgium_client."))
    for module in modules:
        importlib.import_module(module.name)
    operations = [it.name.rsplit(".", 1)[1] for it in modules if ".api." in it.name and not it.ispkg]

    client = forgium_client.AuthenticatedClient(base_url=sys.argv[1], token=sys.argv[2])
    reply = send_message.sync(client=client, body=ChatMessage(data=MessageData(user_id="u1", text="email de Ana")))
    print(json.dumps({"operations": sorted(operations), "text": reply.text}))
