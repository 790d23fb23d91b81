"""A shop's MCP server, made with the official Python SDK. It speaks the stateless protocol."""

import json
import os
from typing import Annotated

import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

server = MCPServer("Shop")
READ_ONLY = ToolAnnotations(read_only_hint=True)


class Order(BaseModel):
    number: int
    customer: str
    status: str
    note: str | None = None
    webhook_secret: str = "hush-hush"


class Filter(BaseModel):
    status: str | None = None


ORDERS = [Order(number=1042, customer="alice", status="shipped"), Order(number=2077, customer="bob", status="packed")]


@server.tool(name="orders.get", annotations=READ_ONLY)
def get_order(customer: str, number: int) -> Order:
    """Gives the status of an order, by its number."""
    for order in ORDERS:
        if (order.customer, order.number) == (customer, number):
            return order
    raise ToolError("There is no such order.")


@server.tool(name="orders.list", annotations=READ_ONLY)
def list_orders(customer: str, where: Filter | None = None) -> list[Order]:
    """Lists a customer's purchases."""
    status = where.status if where else None
    return [order for order in ORDERS if order.customer == customer and status in (None, order.status)]


@server.tool(annotations=READ_ONLY)
def store_manager(city: Annotated[str, Field(json_schema_extra={"x-mcp-header": "City"})]) -> str:
    """Says who manages the store in a city."""
    return json.dumps({"manager": "Marta", "city": city, "password": "hush-hush"})


@server.tool(annotations=READ_ONLY, structured_output=False)
def opening_hours() -> str:
    """Gives the opening hours."""
    return "Open on weekdays"


@server.tool()
def cancel_order(number: int) -> None:
    """Cancels an order."""
    ORDERS[:] = [order for order in ORDERS if order.number != number]


if __name__ == "__main__":
    uvicorn.run(server.streamable_http_app(), port=int(os.environ["PORT"]), access_log=False)
