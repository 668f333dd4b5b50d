"""A support application with an agent loop of its own. Opening an order brings up the refund window.

memjog serve &
export MEMJOG_TOKEN=$(memjog token create support --scope profile:support --allow memory:read --allow memory:write)
python examples/support.py [URL]
"""

import os
import sys
import uuid

from memjog import Client, Tools

ORDERS = {"1042": "Order 1042: a kettle, delivered 12 days ago."}


def set_up(memory):
    """Saving again changes nothing, so this can run at every start."""
    memory.save(
        "Refund in full up to 30 days after delivery. After that, offer store credit.",
        name="policies/refund-window",
        description="Refunds are possible for 30 days after delivery",
        surfaces=[{"on": "read", "match": "orders/*", "at": "preview"}],
        ambient=False,
    )


def open_order(memory, number):
    """One of the application's own tools. What memory has to say goes to the model with the record."""
    delivery = memory.deliver("read", f"orders/{number}")
    return f"{ORDERS[number]}\n{delivery.text}".strip()


def main(url="http://127.0.0.1:6365"):
    with Client(url, os.environ["MEMJOG_TOKEN"], session=uuid.uuid4().hex) as client:
        memory, tools = client.memory, Tools(client.memory)
        set_up(memory)
        print("System prompt:", memory.deliver("boot").text, sep="\n")
        print("Tools:", *(tool["name"] for tool in tools.definitions))

        # A model would choose these calls.
        print("\nIt opens an order:", open_order(memory, "1042"), sep="\n")
        print("\nIt reads the policy:", tools.call("read_memory", {"name": "refund-window"}).text, sep="\n")
        print("\nIt opens the order again:", open_order(memory, "1042"), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
